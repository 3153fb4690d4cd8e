import itertools

import numpy as np
import pytest

from saferl.core.errors import InputError
from saferl.pursuit.experiments import PURSUER, PursuerConfig


@pytest.mark.parametrize(
    ("check", "barrier"), list(itertools.product(["inside", "after", "off"], [True, False]))
)
def test_a_run_s_parameters_choose_the_filter_and_the_constraints(check, barrier):
    given = {"backup_check": check, "barrier": barrier}
    worlds = {
        method: PURSUER.make_world(given | {"method": method}, 3)
        for method in ("ppo", "filter", "cbf-beta")
    }
    kinds = {method: world.game.rules.pursuer.filter for method, world in worlds.items()}
    assert kinds["ppo"] == "off" and kinds["cbf-beta"] == ("off" if check == "off" else "guard")
    assert (kinds["filter"] in ("full", "guard")) == (check != "off")
    assert (kinds["filter"] in ("full", "steering")) == barrier
    worlds["cbf-beta"].reset(np.arange(3), np.arange(3, dtype=np.uint64))
    G = worlds["cbf-beta"].observe()["G"]
    assert G[:, 0].any() == (check == "inside") and G[:, 1:].any() == barrier


@pytest.mark.parametrize("name", ["robot", "backup_check", "recovery", "kept_policies"])
def test_a_choice_that_does_not_exist_is_refused(name):
    with pytest.raises(InputError, match=name):
        PursuerConfig.of({name: "sometimes"})

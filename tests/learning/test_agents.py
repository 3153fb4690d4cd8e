import os
import pkgutil
import subprocess
import sys

import pytest
import torch

from saferl.learning.actors import Actor
from saferl.learning.agents import KINDS, load_policy, pack_policy

DIGESTS = """
import hashlib, numpy as np, torch
from saferl.learning.agents import Agent, in_float64
from saferl.learning.beta import BetaActor
from saferl.learning.actors import deterministic_actor

random = np.random.default_rng(0)
seen = torch.as_tensor(random.normal(size=(500, 8)), dtype=torch.float32)
for actor in deterministic_actor(8), BetaActor(8):
    for weights in actor.parameters():
        weights.data = torch.as_tensor(random.normal(0, 0.2, weights.shape), dtype=torch.float32)
    output = in_float64(Agent(actor)).actor(seen).detach().numpy()
    print(hashlib.sha256(output.tobytes()).hexdigest())
"""


def test_a_portable_actor_gives_the_same_bits_on_another_processors_kernels():
    plainest = {"MKL_CBWR": "COMPATIBLE", "ATEN_CPU_CAPABILITY": "default"}
    native, plain = (
        subprocess.check_output([sys.executable, "-c", DIGESTS], env=os.environ | kernels).split()
        for kernels in ({}, plainest)
    )
    assert len(native) == 2 and native == plain


BUILDERS = [Actor, *map(pkgutil.resolve_name, KINDS.values())]


@pytest.mark.parametrize("build", BUILDERS, ids=["gaussian", *KINDS])
def test_every_kind_comes_back_from_its_file_as_it_was(build, tmp_path):
    needed = {"barriernet": {"rows": 3}, "team": {"actions": 2}}
    kind = ["gaussian", *KINDS][BUILDERS.index(build)]
    actor = build(40, **needed.get(kind, {}))
    for weights in actor.parameters():
        torch.nn.init.normal_(weights)
    (tmp_path / "policy.pt").write_bytes(pack_policy(actor))
    loaded = load_policy(tmp_path).actor
    inputs = torch.rand(4, 40 + 12 * (kind == "barriernet"))
    assert (loaded.kind, loaded.view) == (kind, actor.view)
    assert loaded(inputs).equal(actor(inputs))

suttle:
  type: repository
  title: "Control Barrier Function-constrained Proximal Policy Optimization: the code of Sampling-Based Safe Reinforcement Learning for Nonlinear Dynamical Systems (AISTATS, arXiv:2403.04007)"
  author: ["Suttle, Wesley A.", "Sharma, Vipul K.", "Kosaraju, Krishna C.", "Sivaranjani, S.", "Liu, Ji", "Gupta, Vijay", "Sadler, Brian M."]
  date: 2024
barriernet:
  type: article
  title: "BarrierNet: A Safety-Guaranteed Layer for Neural Networks"
  author: ["Xiao, Wei", "Hasani, Ramin", "Li, Xiao", "Rus, Daniela"]
  date: 2021
  parent: { type: periodical, title: "arXiv:2111.11277" }
amsdrl:
  type: article
  title: Learning Multi-Pursuit Evasion for Safe Targeted Navigation of Drones
  author: ["Xiao, Jiaping", "Feroskhan, Mir"]
  date: 2024
  parent: { type: periodical, title: "arXiv:2304.03443" }
ppo:
  type: article
  title: Proximal Policy Optimization Algorithms
  author: ["Schulman, John", "Wolski, Filip", "Dhariwal, Prafulla", "Radford, Alec", "Klimov, Oleg"]
  date: 2017
  parent: { type: periodical, title: "arXiv:1707.06347" }
ddpg:
  type: article
  title: Continuous control with deep reinforcement learning
  author: ["Lillicrap, Timothy P.", "Hunt, Jonathan J.", "Pritzel, Alexander", "Heess, Nicolas", "Erez, Tom", "Tassa, Yuval", "Silver, David", "Wierstra, Daan"]
  date: 2015
  parent: { type: periodical, title: "arXiv:1509.02971" }
td3:
  type: article
  title: Addressing Function Approximation Error in Actor-Critic Methods
  author: ["Fujimoto, Scott", "van Hoof, Herke", "Meger, David"]
  date: 2018
  parent: { type: periodical, title: "arXiv:1802.09477" }
mobil:
  type: article
  title: General Lane-Changing Model MOBIL for Car-Following Models
  author: ["Kesting, Arne", "Treiber, Martin", "Helbing, Dirk"]
  date: 2007
  parent: { type: periodical, title: Transportation Research Record }
residual:
  type: article
  title: Residual Policy Learning
  author: ["Silver, Tom", "Allen, Kelsey", "Tenenbaum, Josh", "Kaelbling, Leslie"]
  date: 2018
  parent: { type: periodical, title: "arXiv:1812.06298" }
sb3:
  type: web
  title: Stable-Baselines3
  url: https://github.com/DLR-RM/stable-baselines3
psro:
  type: article
  title: A Unified Game-Theoretic Approach to Multiagent Reinforcement Learning
  author: ["Lanctot, Marc", "Zambaldi, Vinicius", "Gruslys, Audrūnas", "Lazaridou, Angeliki", "Tuyls, Karl", "Pérolat, Julien", "Silver, David", "Graepel, Thore"]
  date: 2017
  page-range: 4190-4203
  parent: { type: periodical, title: Advances in Neural Information Processing Systems }
sokota:
  type: article
  title: A Unified Approach to Reinforcement Learning, Quantal Response Equilibria, and Two-Player Zero-Sum Games
  author: ["Sokota, Samuel", "D'Orazio, Ryan", "Kolter, J. Zico", "Loizou, Nicolas", "Lanctot, Marc", "Mitliagkas, Ioannis", "Brown, Noam", "Kroer, Christian"]
  date: 2023
  parent: { type: periodical, title: International Conference on Learning Representations }
highway:
  type: web
  title: An Environment for Autonomous Driving Decision-Making
  author: "Leurent, Edouard"
  date: 2018
  url: https://github.com/Farama-Foundation/HighwayEnv
openacc:
  type: article
  title: "OpenACC. An open database of car-following experiments to study the properties of commercial ACC systems"
  author: ["Makridis, Michail", "Mattas, Konstantinos", "Anesiadou, Aikaterini", "Ciuffo, Biagio"]
  date: 2021
  page-range: 103047
  parent: { type: periodical, title: Transportation Research Part C, volume: 125 }
safetygymnasium:
  type: article
  title: "Safety-Gymnasium: A Unified Safe Reinforcement Learning Benchmark"
  author: ["Ji, Jiaming", "Zhang, Borong", "Zhou, Jiayi", "Pan, Xuehai", "Huang, Weidong", "Sun, Ruiyang", "Geng, Yiran", "Zhong, Yifan", "Dai, Juntao", "Yang, Yaodong"]
  date: 2023
  parent: { type: periodical, title: "arXiv:2310.12567" }
omnisafe:
  type: repository
  title: "OmniSafe's on-policy benchmark on Safety-Gymnasium, table 2"
  author: "PKU-Alignment"
  url: https://github.com/PKU-Alignment/omnisafe/tree/main/benchmarks/on-policy
carla:
  type: article
  title: "CARLA: An Open Urban Driving Simulator"
  author: ["Dosovitskiy, Alexey", "Ros, German", "Codevilla, Felipe", "López, Antonio", "Koltun, Vladlen"]
  date: 2017
  parent: { type: periodical, title: Conference on Robot Learning }
sumo:
  type: article
  title: Microscopic Traffic Simulation using SUMO
  author: ["Alvarez Lopez, Pablo", "Behrisch, Michael", "Bieker-Walz, Laura", "Erdmann, Jakob", "Flötteröd, Yun-Pang", "Hilbrich, Robert", "Lücken, Leonhard", "Rummel, Johannes", "Wagner, Peter", "Wießner, Evamarie"]
  date: 2018
  parent: { type: periodical, title: IEEE International Conference on Intelligent Transportation Systems }

template:
  bootstrap: 5

reference:
  - title: Causal rules
    contents:
      - matches("^car")
      - ccc_rules
      - ends_with(".car_rules")
      - as_arules
      - simulate_rules
  - title: The effect of one exposure
    contents:
      - matches("causal_effect")
      - effect_weights
  - title: Causal graphs
    contents:
      - copula_boss
      - copula_fci
      - copula_pc
      - rank_pc
      - gaussian_pc
      - gaussian_fci
  - title: The copula
    contents:
      - matches("copula_fit")
      - copula_ci_test
      - simulate_copula
  - title: Working with graphs
    contents:
      - matches("causal_graph")
      - edge_table
      - separated_by
      - graph_conflicts
      - compare_graphs
      - adjustment_set
      - check_graph
      - as_amat
  - title: Data
    contents:
      - causalmine-data
      - causalmine-databases

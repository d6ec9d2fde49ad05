description: The published AdaBoost without isolation. It gives BDT with --set BDT.weights=electron-adaboost.
base: electron-trees
payload: electron-adaboost
steps:
  - {type: adaboost, output: BDT, trees: 300, leaves: 45, beta: 0.5}

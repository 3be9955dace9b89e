return function(x) return 1 / (1 + exp(-x)) end

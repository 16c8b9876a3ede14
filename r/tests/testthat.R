library(testthat)
library(perfecta)

test_check("perfecta")

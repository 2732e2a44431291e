# The SIR epidemic as differential equations. It knows nothing of Drove.
library(deSolve)

slopes <- function(time, state, rates) {
  with(as.list(c(state, rates)), {
    infections <- beta * S * I
    list(c(-infections, infections - gamma * I, gamma * I))
  })
}

simulate <- function(beta = 0.3, gamma = 0.1, steps = 400) {
  ode(c(S = 0.999, I = 0.001, R = 0), times = 0:steps, func = slopes, parms = c(beta = beta, gamma = gamma),
      rtol = 1e-8, atol = 1e-10)
}

description: One event's tracks, as Acts writes them to CSV. The origin is at the beam spot.
recognised_by: [q/p, covD0D0]
event: 0
magnetic_field: 2
collections:
  Tracks:
    type: Track
    columns:
      d0: d0
      z0: z0
      phi: phi
      theta: theta
      q_over_p: 1000 * "q/p"
      covariance:
        - covD0D0
        - covD0Z0
        - covZ0Z0
        - covD0Phi
        - covZ0Phi
        - covPhiPhi
        - covD0Theta
        - covZ0Theta
        - covPhiTheta
        - covThetaTheta
        - 1e3 * covD0QovP
        - 1e3 * covZ0QovP
        - 1e3 * covPhiQovP
        - 1e3 * covThetaQovP
        - 1e6 * covQovPQovP
      vertex_hits: -1
      forward_hits: -1
      tracker_hits: -1

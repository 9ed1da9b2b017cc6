# The shipped robot, with every default. Your own file needs only the keys that differ.
# Lengths are in metres from the middle of the drive axle.
aria_params:                  # your robot's ARIA .p file; the keys of this file override it
body:
  front_m: 0.210
  rear_m: 0.301
  width_m: 0.425
gripper:                      # estimates: measure yours; or `gripper: none`
  tip_m: 0.32
  outer_beam_m: 0.30
  inner_beam_m: 0.25
  paddle_length_m: 0.095
  paddle_thickness_m: 0.015
  opening_m: 0.226
  lift_travel_m: 0.10
  lift_speed_m_s: 0.02
  wiring: auto                # or user-io, general-io-first-byte, general-io-second-byte
camera:
  head: sony                  # or fixed; any other make is used as fixed
  fixed_tilt_deg: -12         # of a fixed camera, up
  lens_height_m: 0.22         # `calibrate` measures this and the tilt offset
  tilt_offset_deg: 0          # up
  pan_offset_deg: 0           # left
  lens_behind_tips_m: 0.2
  horizontal_fov_deg: 48.8
  vertical_fov_deg: 37.6
  frame_rate_hz: 5
  latency_s: 0                # from exposure until the frame arrives
  head_settle_s: 0.04
laser:                        # if there is one: {at: [x, y, heading], reach_m: 30}
motion:
  max_speed_m_s: 0.5
  max_turn_deg_s: 90
  acceleration_m_s2: 0.5
  deceleration_m_s2: 0.8
  turn_acceleration_deg_s2: 180
link:
  delay_s:                    # one way; measured in the handshake if left empty
  reconnect_s: 60             # how long a lost link is waited for
  trust_motors_flag: true     # false for the earliest P2OS, which has no such flag
low_battery_v: 11.2

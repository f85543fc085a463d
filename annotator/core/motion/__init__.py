"""From a track to a task's repetitions, their key frames and their kinematics."""

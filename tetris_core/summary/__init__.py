"""What a move and its plan do, in a player's words. It is read from the boards, so any player has one."""

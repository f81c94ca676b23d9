"""The compiled perfect-clear solver. It asks where the pieces lie first, and in what order second.

tilings.py lists the ways to fill the empty cells with pieces. queue.py looks for an order in which one queue
builds a tiling, and cover.py finds all the queues that build it. pattern.py merges the orders of all
the tilings, to judge many queues at once.
"""

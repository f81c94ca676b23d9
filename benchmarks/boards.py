"""Named boards for the benchmarks, from clean to awful. A tall or ragged board costs more to search."""

from tetris_model import BoardData

BOARDS = {
    "empty": "",
    "clean": """
        ##........
        ####..###.
        #########.
        #########.
    """,
    "rough": """
        .......#..
        #......#..
        #..##..##.
        ##.##.###.
        ##.######.
        ####.####.
        #########.
    """,
    "holed": """
        ....##....
        #...###..#
        ##.####.##
        #.#####.##
        ####..####
        .#####.###
        ###.#####.
        ##.####.##
        #####.####
    """,
    "tall": """
        ###.......
        ####..##..
        #########.
        #########.
        #########.
        #########.
        #########.
        #########.
        #########.
        ##.#######
        ##.#######
        ######.###
        ######.###
        .#########
    """,
    "awful": """
        ##........
        .#......##
        .##.....#.
        ..#..##.#.
        #.#...#.##
        #.##..#..#
        #..#.###.#
        ##.#..#..#
        .#.##.#.##
        .#..#.###.
        ###.#..#..
        #.#.##.##.
        #.###.#.##
        ##..####.#
        .####.#.##
        ##.#.####.
    """,
}


def model_on(name, rules, queue="", seed=1):
    """A game that starts from the board. The seeded generator takes over where `queue` ends."""
    return BoardData.from_text("\n".join(BOARDS[name].split()), queue, rules, seed)

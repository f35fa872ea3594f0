/** How many cases a costly seeded test tries: a few for a quick answer, or all with ALL_SEEDS=1, as in CI. */
export const fewOrAll = (few: number, all: number) => (process.env.ALL_SEEDS ? all : few);

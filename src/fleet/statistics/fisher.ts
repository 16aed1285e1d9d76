/** `hits` out of `total` trials. */
export interface Rate {
  hits: number;
  total: number;
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push(logFactorials[next - 1]! + Math.log(next));
  return logFactorials[n]!;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** The chance, with both margins fixed, that exactly `hits` of all the hits fall in `a`. */
function tableChance(a: Rate, b: Rate, hits: number): number {
  const all = a.hits + b.hits;
  return Math.exp(logChoose(a.total, hits) + logChoose(b.total, all - hits) - logChoose(a.total + b.total, all));
}

/** One-sided Fisher exact test: the p-value for "`a` has the higher rate". */
export function fisherGreater(a: Rate, b: Rate): number {
  const most = Math.min(a.total, a.hits + b.hits);
  let p = 0;
  for (let hits = a.hits; hits <= most; hits++) {
    const chance = tableChance(a, b, hits);
    // Past the mode the terms only shrink.
    if (chance < p * 1e-16) break;
    p += chance;
  }
  return Math.min(p, 1);
}

/** Two-sided Fisher exact test: the chance of all tables that are no likelier than this one, as in R and SciPy. */
export function fisherTwoSided(a: Rate, b: Rate): number {
  const all = a.hits + b.hits;
  // Rounding must not split tables that are equally likely.
  const observed = tableChance(a, b, a.hits) * (1 + 1e-7);
  let p = 0;
  for (let hits = Math.max(0, all - b.total); hits <= Math.min(a.total, all); hits++) {
    const chance = tableChance(a, b, hits);
    if (chance <= observed) p += chance;
  }
  return Math.min(p, 1);
}

export function shareOf({ hits, total }: Rate): number {
  return total === 0 ? 0 : hits / total;
}

import { shareOf, type Rate } from './fisher.ts';

/** A rate with its 95% confidence interval, as shares from 0 to 1. */
export interface Estimate extends Rate {
  low: number;
  high: number;
}

const Z_95 = 1.959964;

/** Wilson's score interval, which stays honest at 0%, at 100% and on few runs. */
export function estimate(rate: Rate): Estimate {
  const { hits, total } = rate;
  if (total === 0) return { hits, total, low: 0, high: 1 };
  const share = shareOf(rate);
  const weight = Z_95 ** 2 / total;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4) / (1 + weight);
  return { hits, total, low: hits === 0 ? 0 : centre - margin, high: hits === total ? 1 : centre + margin };
}

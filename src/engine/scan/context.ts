import type { Limits } from '../../model/limits.ts';
import type { Knowledge } from '../knowledge.ts';
import type { Place } from './citations.ts';
import type { Harvest } from './harvest.ts';
import type { Matcher } from './matcher.ts';
import type { ScanPool } from './pool.ts';
import type { Retention } from './retention.ts';

/** What the readers of one scan share. */
export interface ScanContext {
  knowledge: Knowledge;
  matcher: Matcher;
  pool: ScanPool;
  harvest: Harvest;
  retention: Retention;
  limits: Limits;
  /** Whether evidence takes the lines around it. */
  keepsContext: boolean;
  addBytes(count: number): void;
  problem(place: Place, reason: string): void;
}

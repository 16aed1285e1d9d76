/** What a command has to say. Damage to the bundle is not in here; it goes to the bundle's `onProblem`. */
export interface Reply {
  text: string;
  /** Remarks beside the result, such as that nothing matched or that a kind was not gathered. */
  notes?: string[];
  /** What was asked for by name and is not there. The rest is answered all the same. */
  errors?: string[];
}

/** An answer that may be too long to hold, such as a log. */
export interface LongReply extends Omit<Reply, 'text'> {
  text: AsyncIterable<string>;
}

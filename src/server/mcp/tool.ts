import type { z } from 'zod';

export interface Tool<Context> {
  name: string;
  description: string;
  input: z.ZodRawShape;
  output: z.ZodRawShape;
  /** `given` has passed the input schema. `signal` aborts when the client gives up. */
  run(given: never, context: Context, signal: AbortSignal): Promise<object>;
}

interface Definition<Context, Input extends z.ZodRawShape> extends Tool<Context> {
  input: Input;
  run(given: z.output<z.ZodObject<Input>>, context: Context, signal: AbortSignal): Promise<object>;
}

/** Gives `run` the type of its arguments. */
export function defineTool<Context, Input extends z.ZodRawShape>(tool: Definition<Context, Input>): Tool<Context> {
  return tool;
}

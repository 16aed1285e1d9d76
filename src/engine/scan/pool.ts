// The main thread reads every file and scans whatever the workers have no room for, so no thread waits for another.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads';
import type { RuleSource } from '../knowledge.ts';
import { scanBatch, type Batch } from './batch.ts';
import type { ChunkJob, ChunkResult } from './log-chunk.ts';
import type { Matcher } from './matcher.ts';

// A gather's logs come between its object files, so one worker is started early to scan them while those are parsed.
const FIRST_WORKER_BYTES = 6e6;
// Each further one costs about as much to start and warm up as scanning this much does.
const BYTES_PER_WORKER = 150e6;
const MAX_WORKERS = 7;
const BATCHES_PER_WORKER = 5;
// A worker keeps nothing from one batch to the next, so it needs little room for new objects.
const YOUNG_GENERATION_MB = 12;

interface Filling extends Batch {
  used: number;
  receivers: ((result: ChunkResult) => void)[];
}

interface Helper {
  worker: Worker;
  port: MessagePort;
  sent: Filling[];
}

export interface PoolOptions {
  matcher: Matcher;
  rules: readonly RuleSource[];
  chunkBytes: number;
  /** Threads besides the main one; by default as many as the input repays. */
  workers?: number;
}

export class ScanPool {
  private readonly helpers: Helper[] = [];
  private readonly spare: SharedArrayBuffer[] = [];
  private batch: Filling;
  private scannedBytes = 0;
  private failure: Error | undefined;
  private wake = (): void => {};

  constructor(private readonly options: PoolOptions) {
    this.batch = this.newBatch();
  }

  /** Room for the next chunk. It is valid until `submit`. */
  space(): Buffer {
    return Buffer.from(this.batch.memory, this.batch.used, this.options.chunkBytes);
  }

  /** Scans the first `length` bytes of the last `space`, now or later. */
  submit(length: number, { source, context }: ChunkJob, receive: (result: ChunkResult) => void): void {
    const { batch } = this;
    batch.chunks.push({ source, context, offset: batch.used, length });
    batch.receivers.push(receive);
    batch.used += Math.ceil(length / 16) * 16;
    this.scannedBytes += length;
    if (this.helpers.length < this.wantedWorkers()) this.helpers.push(this.startHelper());
    if (this.helpers.length === 0 || batch.used > this.options.chunkBytes) this.flush();
  }

  async drain(): Promise<void> {
    this.flush();
    for (const batch of this.helpers.flatMap(({ sent }) => sent).reverse()) this.scanHere(batch);
    while (this.helpers.some(({ sent }) => sent.some(({ receivers }) => receivers.length > 0))) {
      if (this.failure) throw this.failure;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  async close(): Promise<void> {
    for (const { port } of this.helpers) port.close();
    await Promise.all(this.helpers.map(({ worker }) => worker.terminate()));
  }

  private wantedWorkers(): number {
    if (this.options.workers !== undefined) return this.options.workers;
    const repaid = Math.ceil((this.scannedBytes - FIRST_WORKER_BYTES) / BYTES_PER_WORKER);
    return repaid > this.helpers.length ? Math.min(repaid, availableParallelism() - 1, MAX_WORKERS) : repaid;
  }

  private flush(): void {
    const { batch } = this;
    if (batch.chunks.length === 0) return;
    // Reading a folder never yields to the event loop, so answers are fetched rather than awaited.
    for (const helper of this.helpers) {
      for (let answer; (answer = receiveMessageOnPort(helper.port));) {
        this.deliver(helper.sent.shift()!, answer.message as ChunkResult[] | undefined);
      }
    }
    const free = this.helpers.find(({ sent }) => sent.length < BATCHES_PER_WORKER);
    if (free) {
      free.sent.push(batch);
      free.port.postMessage({ memory: batch.memory, claimed: batch.claimed, chunks: batch.chunks } satisfies Batch);
    } else {
      this.scanHere(batch);
    }
    this.batch = this.newBatch();
  }

  private scanHere(batch: Filling): void {
    this.deliver(batch, scanBatch(batch, this.options.matcher));
  }

  private deliver(batch: Filling, results: ChunkResult[] | undefined): void {
    if (!results) return;
    for (const [index, receive] of batch.receivers.splice(0).entries()) receive(results[index]!);
    this.spare.push(batch.memory);
  }

  private newBatch(): Filling {
    const memory = this.spare.pop() ?? new SharedArrayBuffer(2 * this.options.chunkBytes);
    return { memory, claimed: new Int32Array(new SharedArrayBuffer(4)), chunks: [], receivers: [], used: 0 };
  }

  private startHelper(): Helper {
    const { port1: port, port2 } = new MessageChannel();
    const worker = new Worker(createRequire(import.meta.url).resolve('#dist/scan-worker.js'), {
      workerData: { port: port2, rules: this.options.rules },
      transferList: [port2],
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    const helper: Helper = { worker, port, sent: [] };
    port.on('message', (results: ChunkResult[] | undefined) => {
      this.deliver(helper.sent.shift()!, results);
      this.wake();
    });
    worker.on('error', (error: Error) => {
      this.failure = error;
      this.wake();
    });
    return helper;
  }
}

import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { shorten } from '../../model/words.ts';
import { poll, waitFor } from './wait.ts';

export interface DaemonSpec {
  name: string;
  command: [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** Where its output goes. A restart appends. */
  logFile: string;
  /** Called if it ends without having been told to. */
  onDeath: (error: Error) => void;
}

/** A long-running program that can be stopped and started again. */
export class LabDaemon {
  private readonly spec: DaemonSpec;
  private process!: ChildProcess;
  private stopping = false;

  constructor(spec: DaemonSpec) {
    this.spec = spec;
    mkdirSync(dirname(spec.logFile), { recursive: true });
    this.start();
  }

  get pid(): string {
    return String(this.process.pid);
  }

  get logFile(): string {
    return this.spec.logFile;
  }

  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  start(): void {
    const { name, command, env, onDeath } = this.spec;
    const log = openSync(this.logFile, 'a');
    this.stopping = false;
    this.process = spawn(command[0], command.slice(1), { env, stdio: ['ignore', log, log] });
    closeSync(log);
    this.process.on('error', onDeath).on('exit', (status, signal) => {
      if (this.stopping) return;
      const lastLine = shorten(this.log().trimEnd().split('\n').at(-1) ?? '', 400) || 'it logged nothing';
      onDeath(new Error(`${name} ended unexpectedly (${signal ?? `exit status ${status}`}): ${lastLine}`));
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  /** Asks it to shut down, and kills it if it has not within the grace period. */
  async stop(graceSeconds = 30): Promise<void> {
    this.stopping = true;
    this.signal('SIGTERM');
    await poll(() => this.hasEnded(), graceSeconds);
    await this.kill();
  }

  async kill(): Promise<void> {
    this.stopping = true;
    this.signal('SIGKILL');
    await waitFor(`${this.spec.name} to exit`, () => this.hasEnded());
  }

  private hasEnded(): boolean {
    return this.process.exitCode !== null || this.process.signalCode !== null;
  }
}

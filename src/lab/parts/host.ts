// A host of the lab, and the commands and daemons that run on it.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { shellArgument, shorten } from '../../model/words.ts';
import type { Program } from '../programs.ts';
import { PATIENCE_SECONDS, poll, waitFor } from './wait.ts';

export type Command = [Program, ...string[]];

/** Splits a command line at spaces. An interpolated string stays within its word; an array gives a word per item. */
export function words(parts: TemplateStringsArray, ...values: (string | number | string[])[]): Command {
  const BREAK = '\0';
  const line = parts.map((part, index) => part.replace(/\s+/g, BREAK) + [values[index] ?? ''].flat().join(BREAK));
  return line.join('').split(BREAK).filter(Boolean) as Command;
}

export interface HostSpec {
  name: string;
  address: string;
  /** The command that enters its namespaces; empty for the run's own. */
  enter: string[];
  env: NodeJS.ProcessEnv;
  pathOf: (program: Program) => string;
  onDeath: (error: Error) => void;
}

/** A place to run programs, with its own network stack. */
export class Host {
  readonly name: string;
  readonly env: NodeJS.ProcessEnv;
  address: string;
  private readonly spec: HostSpec;

  constructor(spec: HostSpec) {
    this.spec = spec;
    this.name = spec.name;
    this.address = spec.address;
    this.env = { ...spec.env };
  }

  start(command: Command, logFile: string): LabDaemon {
    const name = `${command[0]} on ${this.name}`;
    return new LabDaemon({ name, command: this.resolve(command), env: this.env, logFile, onDeath: this.spec.onDeath });
  }

  /** Runs a command that may fail. Rejects only if it outlasts the limit. */
  attempt(command: Command, limitSeconds = PATIENCE_SECONDS): Promise<{ ok: boolean; output: string }> {
    const [program, ...args] = this.resolve(command);
    const options = { env: this.env, timeout: limitSeconds * 1000, killSignal: 'SIGKILL', maxBuffer: 2 ** 26 } as const;
    return new Promise((done, fail) => {
      execFile(program, args, options, (error, stdout, stderr) => {
        if (error?.killed) fail(new Error(`waited ${limitSeconds} s for ${this.describe(command)}`));
        else done({ ok: !error, output: stderr + stdout });
      });
    });
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async run(command: Command): Promise<string> {
    const { ok, output } = await this.attempt(command);
    if (!ok) throw new Error(`${this.describe(command)} failed: ${shorten(output, 400)}`);
    return output;
  }

  /** What a person would paste after typing these commands. */
  async transcript(...commands: Command[]): Promise<string> {
    const attempts = await Promise.all(commands.map((command) => this.attempt(command)));
    return commands.map((command, index) => `$ ${shown(command)}\n${attempts[index]?.output}`).join('');
  }

  private resolve([program, ...args]: Command): [string, ...string[]] {
    return [...this.spec.enter, this.spec.pathOf(program), ...args] as [string, ...string[]];
  }

  private describe(command: Command): string {
    return `\`${shorten(shown(command), 120)}\` on ${this.name}`;
  }
}

function shown(command: Command): string {
  return command.map(shellArgument).join(' ');
}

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

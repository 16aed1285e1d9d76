import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readStatus } from '../../src/timeline/raft/watch.ts';
import { faultline, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { findProgram, lacksPrograms } from '../support/programs.ts';
import { clusterStatus } from '../support/raft.ts';

const status = (changes = {}) => clusterStatus(changes).join('\n');
const etcdJson = (...leaders: string[]) =>
  `[${leaders.map((id) => `{"Endpoint":"e","Status":{"leader":${id}}}`).join(',')}]`;

test.each([
  { when: 'there is no leader', output: status(), converged: false },
  { when: 'there is one', output: status({ leader: 'b2b2' }), converged: true },
  { when: 'a peer is awaited', output: status({ leader: 'b2b2' }), allPeers: true, converged: false },
  { when: 'the member is joining', output: status({ leader: 'b2b2', status: 'joining cluster' }), converged: false },
  {
    when: 'members disagree',
    output: `${status({ leader: 'self' })}\n${status({ leader: 'b2b2' })}`,
    converged: false,
  },
  { when: 'etcd agrees', output: etcdJson('18446744073709551001', '18446744073709551001'), converged: true },
  { when: 'etcd disagrees', output: etcdJson('18446744073709551001', '18446744073709551002'), converged: false },
  { when: 'etcd has no leader', output: '[{"Endpoint":"e","Status":{"raftTerm":2}}]', converged: false },
  {
    when: 'a row has a leader',
    output: '10.0.0.1:2379, aaaa000000000001, 3.5.9, 20 kB, true, false, 2, 9, 9, ',
    converged: true,
  },
  {
    when: 'a row has none',
    output: '10.0.0.1:2379, aaaa000000000001, 3.5.9, 20 kB, false, false, 2, 9, 9, etcdserver: no leader',
    converged: false,
  },
  { when: 'it is no status', output: 'hello', converged: undefined },
])('converged is $converged when $when', ({ output, allPeers = false, converged }) => {
  expect(readStatus(output, allPeers)?.converged).toBe(converged);
});

/** A command that gives these answers in turn, and then the last again. `null` is a failure. */
function answering(...answers: (string | null)[]) {
  const script = `
    const fs = require('fs'), answers = ${JSON.stringify(answers)};
    fs.appendFileSync(__dirname + '/polls', '.');
    const answer = answers[Math.min(fs.statSync(__dirname + '/polls').size, answers.length) - 1];
    if (answer === null) { console.error('pod not found'); process.exit(1); }
    console.log(answer);`;
  return [process.execPath, join(tempFolder({ 'status.cjs': script }), 'status.cjs')];
}

const watch = (flags: string, command: string[]) =>
  faultline(['raft', 'watch', '--interval', '10ms', ...flags.split(' '), '--', ...command]);

test('it waits through failures and elections, and reports each change once', async () => {
  const command = answering(null, status(), status(), status({ leader: 'b2b2' }));
  const { stdout, status: exit } = await watch('--objective 10m --command-timeout 5m --format json', command);
  expect(JSON.parse(stdout)).toMatchObject({
    met: true,
    polls: 4,
    changes: [
      { summary: 'the command ended with 1: pod not found' },
      { summary: expect.stringContaining('no leader') },
      { converged: true },
    ],
  });
  expect(exit).toBe(0);
});

test('it exits with 1 past the objective', async () => {
  const late = await watch('--objective 1ms --timeout 5m', answering(status(), status({ leader: 'self' })));
  expect(late).toMatchObject({ status: 1, stdout: expect.stringMatching(/Converged after .* is missed/) });
});

test('a command that hangs is ended', async () => {
  const hung = await watch('--objective 100ms', [process.execPath, '-e', 'setInterval(() => {}, 1000)']);
  expect(hung).toMatchObject({ status: 1, stdout: expect.stringMatching(/did not answer in time\nNot converged/) });
});

test('no shell is used, and a wrong command is bad usage', async () => {
  const echoed = await watch('--objective 10m', ['echo', '$HOME; true', '--format']);
  expect(echoed).toMatchObject({ status: 2, stderr: expect.stringContaining('It printed: $HOME; true --format') });
  const absent = await watch('--objective 10m', [join(tempFolder(), 'absent')]);
  expect(absent).toMatchObject({ status: 2, stderr: expect.stringContaining('no such program') });
});

describe.skipIf(lacksPrograms('ovsdb-server', 'ovsdb-tool', 'ovs-appctl'))('with a real ovsdb-server', () => {
  test('it sees the leader', async () => {
    const schema = { name: 'Demo', version: '1.0.0', tables: { T: { columns: { c: { type: 'string' } } } } };
    const folder = tempFolder({ schema: JSON.stringify(schema) });
    const [database, control] = [join(folder, 'db'), join(folder, 'ctl')];
    await run('ovsdb-tool', ['create-cluster', database, join(folder, 'schema'), `unix:${join(folder, 'raft')}`]);
    const server = spawn(findProgram('ovsdb-server')!, [database, `--unixctl=${control}`], { stdio: 'ignore' });
    try {
      const seen = await watch('--objective 1m', ['ovs-appctl', '-t', control, 'cluster/status', 'Demo']);
      expect(seen).toMatchObject({
        status: 0,
        stdout: expect.stringMatching(/Demo: leader \w{4} in term \d+\nConverged/),
      });
    } finally {
      server.kill();
    }
  });
});

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN, faultline, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';
import { APP_LOG, GATHER, newUser, text, under, without, type Files } from './gather.ts';

const folder = tempFolder(GATHER);
const SHOP_PODS = 'pod/web-a\npod/web-b\n';

function pack(files: Files, path = join(tempFolder(), 'gather.tar')) {
  execFileSync('tar', ['cf', path, '--sort=name', '-C', tempFolder(under('must-gather.local.1/image', files)), '.']);
  return path;
}

describe('contexts', () => {
  test('each keeps its bundle and its project', async () => {
    const user = newUser();
    expect(await user.run('get', 'pods')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no bundle is in use'),
    });
    expect((await user.run('use', folder, '-i', 'first')).stdout).toContain('Gathered       : 2025-03-04T12:00:00Z');
    await user.run('project', 'shop');
    expect((await user.run('project', 'shoq')).stderr).toContain('Did you mean shop?');

    // A lone namespace is the project.
    await user.run('use', tempFolder(without(GATHER, /shop/)));
    expect((await user.run('get', 'pods', '-o', 'name')).stdout).toBe('pod/debug\n');
    await user.run('use', '-i', 'first');
    expect((await user.run('get', 'pods', '-o', 'name')).stdout).toBe(SHOP_PODS);
    expect((await user.run('mg', 'get')).stdout).toMatch(/^\* +first +\S+ +shop\n +t-/m);
    expect((await user.run('projects')).stdout).toBe('* shop\n  tools\n');
  });

  test('`use` says when there are only logs', async () => {
    const logsOnly = tempFolder({ 'log-bundle-1/bootstrap/journals/bootkube.log': 'Mar 04 11:59:00 b sh[7]: hi\n' });
    expect((await newUser().run('use', logsOnly)).stderr).toContain('holds no Kubernetes objects');
    expect((await newUser().run('use', folder)).stderr).toBe('');
  });

  test('--bundle and FAULTLINE_BUNDLE need no saved state, and write none', async () => {
    const { env } = newUser();
    expect((await faultline(['get', 'po', '-nshop', '-oname', '--bundle', folder], { env })).stdout).toBe(SHOP_PODS);
    expect(
      (
        await faultline(['get', 'po', '-oname'], {
          env: { ...env, FAULTLINE_BUNDLE: folder, FAULTLINE_NAMESPACE: 'shop' },
        })
      ).stdout,
    ).toBe(SHOP_PODS);
    expect([...readdirSync(env.XDG_STATE_HOME), ...readdirSync(env.XDG_CACHE_HOME)]).toEqual([]);
  });

  test('an archive is unpacked once, again when it changes, and forgotten with its context', async () => {
    const user = newUser();
    const archive = pack(GATHER);
    const cache = join(user.env.XDG_CACHE_HOME, 'faultline/unpacked');
    const inode = () => statSync(join(cache, readdirSync(cache)[0]!, 'unpacked.json')).ino;
    const pods = async () => (await user.run('get', 'pods', '-A', '-o', 'name')).stdout;
    await user.run('use', archive);
    const first = inode();
    expect([await pods(), inode()]).toEqual([`${SHOP_PODS}pod/debug\n`, first]);
    pack(without(GATHER, /shop/), archive);
    expect(await pods()).toBe('pod/debug\n');
    rmSync(archive);
    expect(await pods()).toBe('pod/debug\n');
    await user.run('mg', 'delete');
    expect(readdirSync(cache)).toEqual([]);
  });

  test('an archive that ends early gives what it has, and a warning each time', async () => {
    const user = newUser();
    const archive = pack(GATHER);
    truncateSync(archive, readFileSync(archive).indexOf('stopping'));
    await user.run('use', archive);
    expect(await user.run('get', 'pods', '-n', 'shop', '-o', 'name')).toMatchObject({
      status: 0,
      stdout: SHOP_PODS,
      stderr: expect.stringContaining('ends early'),
    });
  });

  test.each(['contexts.json', 'unpacked.json'])('a newer %s is refused and left as it is', async (name) => {
    const user = newUser();
    const archive = pack(GATHER);
    await user.run('use', archive);
    const root = name === 'contexts.json' ? user.env.XDG_STATE_HOME : user.env.XDG_CACHE_HOME;
    const path = join(
      root,
      readdirSync(root, { recursive: true, encoding: 'utf8' }).find((each) => each.endsWith(name))!,
    );
    writeFileSync(path, '{"version":2}');
    expect(await user.run('use', archive)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('newer faultline'),
    });
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  });

  test('what is no bundle is refused, and not saved', async () => {
    const user = newUser();
    for (const input of [tempFolder({ 'notes.md': 'hello' }), join(folder, 'absent'), '-'])
      expect((await user.run('use', input)).status).toBe(2);
    expect(readdirSync(user.env.XDG_STATE_HOME)).toEqual([]);
  });
});

describe('habits from omc and oc', () => {
  const inBundle = (line: string) => faultline(line.split(' '), { env: { FAULTLINE_BUNDLE: folder } });

  test.each([
    ['-n shop get pods -o=name', SHOP_PODS],
    ['--namespace=tools get pods -n shop -o name', SHOP_PODS],
    ['-n shop insights get pods -o name --show-labels=false', SHOP_PODS],
    ['get pods -n shop --no-headers=true -o custom-columns=N:.metadata.name', 'web-a\nweb-b\n'],
    ['get nodes -o jsonpath --template {.items[0].metadata.name}', 'node-1'],
    ['logs -n shop web-a proxy --timestamps=false', 'proxy of a\n'],
    ['logs -n shop web-a -l error', text(APP_LOG.slice(1, 3))],
  ])('%s', async (line, stdout) => {
    expect(await inBundle(line)).toMatchObject({ status: 0, stdout });
  });

  test('a missing name fails; an empty list does not', async () => {
    expect(await inBundle('get node nope')).toEqual({
      status: 2,
      stdout: '',
      stderr: 'Error from server (NotFound): nodes "nope" not found\n',
    });
    expect(await inBundle('get secrets -n shop')).toEqual({
      status: 0,
      stdout: '',
      stderr: 'No resources found in shop namespace.\n',
    });
  });
});

describe('installed', () => {
  const bin = tempFolder();
  for (const name of ['faultline', 'kubectl-faultline']) symlinkSync(BIN, join(bin, name));
  const env = { ...newUser().env, PATH: `${bin}:${process.env.PATH}`, FAULTLINE_BUNDLE: folder, HOME: tempFolder() };

  test.skipIf(lacksPrograms('kubectl'))('it is a kubectl plugin', async () => {
    const plugin = (...args: string[]) =>
      run('kubectl', ['faultline', ...args], { env: { ...env, KUBECONFIG: join(bin, 'none') } });
    expect((await plugin('get', 'pods', '-n', 'shop', '-o', 'name')).stdout).toBe(SHOP_PODS);
    expect((await plugin('get', '--help')).stdout).toContain('Usage: kubectl faultline get');
  });

  // zsh's own compadd works only under its line editor, so it is replaced by one that prints.
  const COMPLETERS = {
    bash: 'source <(faultline completion bash); COMP_LINE=$LINE COMP_POINT=${#LINE}; _faultline; printf "%s\\n" "${COMPREPLY[@]}"',
    zsh: 'compdef() {}; compadd() { shift; print -l -- $@ }; source <(faultline completion zsh); words=("${(@s: :)LINE}"); CURRENT=$#words; _faultline',
    fish: 'faultline completion fish | source; complete -C "$LINE"',
  };
  describe.each(Object.entries(COMPLETERS))('completion in %s', (shell, script) => {
    test.skipIf(lacksPrograms(shell)).each([
      ['faultline get wid', ['widgets']],
      ['faultline get pods -n ', ['shop', 'tools']],
      ['faultline -n shop describe pod ', ['web-a', 'web-b']],
    ])('%s', async (line, expected) => {
      const { stdout } = await run(shell, ['-c', script], { env: { ...env, LINE: line } });
      expect(stdout.trim().split('\n')).toEqual(expected);
    });
  });

  test.each([
    ['desc', ['describe']],
    ['etcd hea', ['health']],
    ['get --sort', ['--sort-by']],
    ['get pods --output=y', ['--output=yaml']],
    ['get pods,serv', ['pods,services']],
    ['get -n shop deploy/', ['deploy/web']],
    ['logs -n shop web-a -c ', ['app', 'proxy']],
    ['get pods --bundle /absent -n ', []],
  ])('completes %j', async (line, expected) => {
    expect(await faultline(['__complete', '--', ...line.split(' ')], { env })).toEqual({
      status: 0,
      stdout: text(expected),
      stderr: '',
    });
  });
});

// Varied, harmless log text for generated runs: thousands of message shapes, filled with each run's own names.

/** A seeded source of numbers from 0 to 1 (Mulberry32), with helpers. */
export function randomSource(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  const pick = (items) => items[below(items.length)];
  const token = (length, alphabet) => Array.from({ length }, () => pick(alphabet)).join('');
  return { next, below, pick, token, hex: (length) => token(length, '0123456789abcdef') };
}

const words = (text) => text.split(' ');
const VERBS = words(
  'Syncing Reconciling Watching Creating Updating Deleting Listing Patching Caching Resolving Draining Scaling ' +
    'Mounting Pulling Tagging Verifying Rendering Applying Observed Queued Released Acquired Finished Scheduled',
);
const NOUNS = words(
  'deployment daemonset statefulset route service endpoint secret configmap volume snapshot lease manifest ' +
    'certificate subscription catalog bundle machine template imagestream build quota binding policy webhook ' +
    'revision operand shard ledger checkpoint finalizer informer allocation payload credential gateway listener',
);
const QUALITIES = words(
  'pending current desired stale rendered trusted default internal external primary standby cached signed ' +
    'mirrored projected ephemeral regional shared managed optional',
);
const LINKS = ['for', 'in', 'from', 'after', 'with', 'on behalf of', 'owned by', 'before', 'through'];
const COMPONENTS = words(
  'console ingress monitoring registry storage authentication marketplace samples insights autoscaler tuning ' +
    'multus router scheduler controller installer collector exporter adapter approver',
);
const FIELDS = words('pod pod node address uid took count namespace digest');

const shapes = randomSource(1);
const phrase = () => `${shapes.pick(QUALITIES)} ${shapes.pick(NOUNS)}`;
const MESSAGES = Array.from({ length: 6000 }, () => ({
  source: `${shapes.pick(NOUNS)}_${shapes.pick(COMPONENTS)}.go:${20 + shapes.below(900)}`,
  text: `${shapes.pick(VERBS)} ${phrase()} ${shapes.pick(LINKS)} the ${shapes.pick(COMPONENTS)} ${phrase()}`,
  fields: Array.from({ length: 1 + shapes.below(3) }, () => shapes.pick(FIELDS)),
}));
const RETRIES = Array.from({ length: 150 }, () => `unable to refresh the ${phrase()} of the ${phrase()}, will retry`);

export const TEST_NAMES = Array.from(
  { length: 120 },
  () => `[sig-${shapes.pick(COMPONENTS)}] a ${phrase()} should outlive its ${phrase()} [Suite:conformance/parallel]`,
);

/** An error that no other run is likely to print. */
export function oddError(random) {
  const part = () => `${random.pick(QUALITIES)} ${random.pick(NOUNS)}`;
  return `unexpected ${part()} beside the ${part()} of the ${random.pick(COMPONENTS)}`;
}

/** A function that gives about so many bytes of klog lines, as one run would print them from `start` on. */
export function logWriter(random, start) {
  const suffix = (length) => random.token(length, 'bcdfghjklmnpqrstvwxz2456789');
  const pool = (count, make) => {
    const values = Array.from({ length: count }, make);
    return () => random.pick(values);
  };
  const fields = {
    pod: pool(40, () => `${random.pick(COMPONENTS)}-${suffix(10)}-${suffix(5)}`),
    node: pool(6, () => `ip-10-0-${random.below(256)}-${random.below(256)}.compute.internal`),
    address: pool(40, () => `10.${128 + random.below(4)}.${random.below(4)}.${random.below(256)}`),
    uid: pool(30, () => [8, 4, 4, 4, 12].map(random.hex).join('-')),
    namespace: pool(20, () => `e2e-${random.pick(NOUNS)}-${random.below(10_000)}`),
    digest: pool(8, () => `sha256:${random.hex(64)}`),
    took: () => `${random.below(900)}ms`,
    count: () => random.below(50),
  };
  let time = start;
  // Programs log in bursts, and a few messages are far commoner than the rest.
  const nextMessage = () => MESSAGES[Math.floor(random.next() ** 4 * MESSAGES.length)];
  return (bytes) => {
    const lines = [];
    for (let written = 0, message = nextMessage(); written < bytes; written += lines.at(-1).length + 1) {
      if (random.next() < 0.4) message = nextMessage();
      time += random.below(1500);
      const iso = new Date(time).toISOString();
      const stamp = `${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 23)}${100 + random.below(900)}       1`;
      const values = message.fields.map((name) => `${name}="${fields[name]()}"`).join(' ');
      const retry = random.next() < 0.01 && RETRIES[Math.floor(random.next() ** 2 * RETRIES.length)];
      lines.push(
        retry ? `W${stamp} retry.go:61] ${retry}` : `I${stamp} ${message.source}] "${message.text}" ${values}`,
      );
    }
    return lines;
  };
}

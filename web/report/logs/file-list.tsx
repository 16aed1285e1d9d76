import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FileSummary } from '../../../src/logs/view.ts';
import { compareText, groupBy } from '../../../src/model/collections.ts';
import { plural } from '../../../src/model/words.ts';
import { usePage } from '../state.ts';
import { sizeText } from '../words.ts';
import { fileLink } from './api.ts';

const MOST_TO_UNFOLD = 200;

export function FileList({ current }: { current: string | null }): JSX.Element {
  const { files } = usePage();
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(/\s+/);
  const shown = files.filter(({ labels }) =>
    words.every((word) => Object.values(labels).join(' ').toLowerCase().includes(word)),
  );
  const groups = [...groupBy(shown, groupOf)].sort(([a], [b]) => compareText(a, b));
  const unfolds = groups.length === 1 || (filter !== '' && shown.length <= MOST_TO_UNFOLD);
  return (
    <nav class="file-list" aria-label="Logs">
      <input
        type="search"
        aria-label="Filter the logs by pod, node or file"
        placeholder={`Filter ${plural(files.length, 'log')}`}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      <div>
        {groups.map(([name, members]) => (
          <details key={name} open={unfolds || members.some(({ path }) => path === current)}>
            <summary>
              {name} <span>{members.length}</span>
            </summary>
            {members.map((file) => (
              <FileLink key={`${file.input} ${file.path}`} file={file} isCurrent={file.path === current} />
            ))}
          </details>
        ))}
      </div>
    </nav>
  );
}

function groupOf({ labels }: FileSummary): string {
  return labels.namespace ?? (labels.host || labels.systemd_unit ? 'Nodes and journals' : 'Other files');
}

function FileLink({ file, isCurrent }: { file: FileSummary; isCurrent: boolean }): JSX.Element {
  const { input, path, labels, size } = file;
  const fileName = path.split('/').at(-1)!;
  const run = fileName === 'current.log' ? undefined : (/previous/.exec(fileName)?.[0] ?? (labels.pod && fileName));

  return (
    <a href={fileLink(input, path)} title={path} aria-current={isCurrent ? 'page' : undefined}>
      {labels.container ?? labels.systemd_unit ?? fileName}{' '}
      <span>{[run, sizeText(size)].filter(Boolean).join(' · ')}</span>
      <span class="owner">{labels.pod ?? labels.host}</span>
    </a>
  );
}

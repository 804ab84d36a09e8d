import { parseChangelog } from '../../lib/cve/parse/changelog';

const block = `<details>
<summary><b>Kubernetes 1.32</b></summary>
  <table>
    <tr><th>AMI Names</th><th>Release version</th>
    <tr><td>amazon-eks-node-1.32-v20250101</td><td rowspan="2">1.32.4-20250101</td></tr>
  </table>
  <table>
    <tr><th>Package</th><th>AL2_x86_64</th></tr>
    <tr><td>kernel</td><td>5.10.1-1.amzn2</td></tr>
  </table>
  <table>
    <tr><th>Package</th><th>AL2023_x86_64_NVIDIA</th><th>AL2023_x86_64_STANDARD</th><th>AL2023_ARM_64_STANDARD</th>
    <tr><td>kernel</td><td colspan="2">6.1.1-1.amzn2023</td><td>—</td>
    <tr><td>kernel6.12</td><td colspan="2">&mdash;</td><td colspan="1"> 6.12.1-1.amzn2023 </td></tr>
    <tr><td>runc</td><td colspan="3">TBD</td></tr>
  </table>
</details>`;
const bases = `<table><tr><th>AMI Type</th><th>Source AMI Name (K8s 1.33)</th><th>Source AMI Name (K8s 1.32)</th></tr>
<tr><td>AL2023_x86_64_STANDARD</td><td>al2023-ami-minimal-2023.6.20241220.0-kernel-6.12-x86_64</td><td>al2023-ami-minimal-2023.6.20241212.1-kernel-6.1-x86_64</td></tr></table>`;
const changelog = (notes = '', mark = '') =>
  `# Changelog\n\n# ${mark}AMI Release v20250101\n${notes}\n\n${bases}\n\n${block}\n`;

test('each AMI type gets the cells that span its column, from whichever table names it', () => {
  const image = { os: 'al2023', releaseVersion: '1.32.4-20250101' };
  expect(parseChangelog(changelog())).toEqual({
    20250101: {
      'AL2023_x86_64_NVIDIA/1.32': { ...image, packages: { kernel: '6.1.1-1.amzn2023' } },
      'AL2023_x86_64_STANDARD/1.32': { ...image, baseDay: '2024-12-12', packages: { kernel: '6.1.1-1.amzn2023' } },
      'AL2023_ARM_64_STANDARD/1.32': { ...image, packages: { 'kernel6.12': '6.12.1-1.amzn2023' } },
    },
  });
});

test.each([
  ['Windows line ends', changelog().replaceAll('\n', '\r\n')],
  ['a title that looks like markup', changelog('* Drop <script> and <!-- from the <table> by someone')],
])('%s change nothing', (_, text) => {
  expect(parseChangelog(text)).toEqual(parseChangelog(changelog()));
});

test('an abandoned release keeps its packages, and is marked', () => {
  expect(parseChangelog(changelog('', '[ABANDONED] '))[20250101]['AL2023_x86_64_NVIDIA/1.32']).toMatchObject({
    abandoned: true,
    packages: { kernel: '6.1.1-1.amzn2023' },
  });
});

test('a changelog that ends anywhere inside a block is refused, so that no half of a version is believed', () => {
  const text = changelog();
  for (let end = text.indexOf('</summary>'); end < text.indexOf('</details>'); end += 7) {
    expect(() => parseChangelog(text.slice(0, end))).toThrow('cut short');
  }
});

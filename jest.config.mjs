export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.[cm]?[jt]s$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  transformIgnorePatterns: [
    '/node_modules/(?!(@exodus/bytes|@kubernetes/client-node|openid-client|oauth4webapi|jose|htmlparser2|dom[\\w-]+|entities)/)',
    '(?<!node_modules/.*)/dist/',
  ],
  globalSetup: '<rootDir>/test/global-setup.ts',
  setupFiles: ['<rootDir>/test/setup.ts'],
  // By default one core is left idle, which on two cores doubles the run.
  maxWorkers: '100%',
  testTimeout: 120_000,
};

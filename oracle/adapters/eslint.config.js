const globals = { require: 'readonly', module: 'writable', process: 'readonly', console: 'readonly', Buffer: 'readonly', setImmediate: 'readonly' };

module.exports = [require('@eslint/js').configs.recommended, { languageOptions: { sourceType: 'commonjs', globals } }];

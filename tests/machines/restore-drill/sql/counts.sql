SELECT 'orders', count(*) FROM orders UNION ALL SELECT 'accounts', count(*) FROM accounts;

CREATE TABLE tenon_source_keys (connector VARCHAR(255) NOT NULL, topic VARCHAR(255) NOT NULL, chunk_id VARCHAR(36) NOT NULL, format_version INTEGER NOT NULL, key_columns TEXT NOT NULL, key_values TEXT NOT NULL, PRIMARY KEY (connector, topic, chunk_id));
INSERT INTO tenon_source_keys VALUES
  ('source', 't', '0b9a6f0e-6f0c-4a53-9d0b-3f1f4c2a7e11', 1, 'id', '1 2 -7'),
  ('source', 't', '5d1c2b7a-8e34-4c19-b6a2-90e7d5f3c842', 1, 'id', '9 3 1'),
  ('source', 't', '7f3e9c41-2a6b-4d85-8c17-6b0a4e9d2f53', 1, 'id%2Ccode', '5,a+b'),
  ('another', 't', 'c2d84a19-71f5-4e0b-a3c6-1e5b8f7d0a94', 1, 'id', '8');

CREATE TABLE tenon_key_changes (id VARCHAR(36) NOT NULL, target VARCHAR(255) NOT NULL, connector VARCHAR(255) NOT NULL,
  part INTEGER NOT NULL, saved VARCHAR(4000) NOT NULL, written_at BIGINT NOT NULL, format_version INTEGER NOT NULL,
  PRIMARY KEY (id, target, connector, part));
INSERT INTO tenon_key_changes VALUES
  ('d690ecfe-b373-3c26-95d4-5deba96cb896', 'public.t', 'c', 0, '=AAAABGJvZHkAAAAFc2F2ZWQ=', 4102444800000, 1);

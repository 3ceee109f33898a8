package io.tenon.connect.it.types;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.database.Database;
import java.util.List;
import java.util.Map;

/** A PostgreSQL database. */
record PostgresStore(Database database) implements TypeStore {
  @Override
  public void execute(String sql) {
    database.execute(sql);
  }

  @Override
  public List<String> rows(String sql) {
    return database.rows(sql);
  }

  @Override
  public String create(String table, List<String> columns) {
    return columns.stream()
        .map(column -> ", " + column)
        .collect(joining("", "CREATE TABLE " + table + " (id int PRIMARY KEY", ")"));
  }

  @Override
  public String select(String table, String column, String type) {
    String text = type.matches("geo[a-z]+(\\(.*\\))?") ? "ST_AsEWKT(%s, 20)" : "%s::text";
    return "SELECT id, " + text.formatted(column) + " FROM " + table;
  }

  @Override
  public String typeOf(String table, String column) {
    return String.join(
        "",
        database.rows(
            "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '%s'::regclass AND attname = '%s'"
                .formatted(table, column)));
  }

  @Override
  public Map<String, String> sink(Map<String, String> config) {
    config.putAll(database.login());
    return config;
  }
}

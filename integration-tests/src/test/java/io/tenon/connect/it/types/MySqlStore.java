package io.tenon.connect.it.types;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.database.Database;
import java.util.List;
import java.util.Map;

/** A MySQL database. */
record MySqlStore(Database database) implements TypeStore {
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
    String text =
        switch (type.split("[ (]", 2)[0]) {
          case "bit", "year" -> "CAST(%s AS UNSIGNED)";
          case "float" -> "CAST(%s + 0e0 AS CHAR)";
          case "binary", "varbinary", "longblob" -> "lower(hex(%s))";
          case "point", "polygon", "geometry" ->
              "concat('SRID=', ST_SRID(%1$s), ';', ST_AsText(%1$s, 'axis-order=long-lat'))";
          case "vector" -> "VECTOR_TO_STRING(%s)";
          default -> "CAST(%s AS CHAR)";
        };
    return "SELECT id, " + text.formatted(column) + " FROM " + table;
  }

  @Override
  public String typeOf(String table, String column) {
    return String.join(
        "",
        database.rows(
            "SELECT column_type FROM information_schema.columns WHERE table_name = '%s' AND column_name = '%s'"
                .formatted(table, column)));
  }

  @Override
  public Map<String, String> sink(Map<String, String> config) {
    config.putAll(database.login());
    return config;
  }
}

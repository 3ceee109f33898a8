package io.tenon.connect.it.types;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.it.fixture.ProjectFiles;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The table of a source database's types and their extreme values, from a file under {@code
 * types/}. Each line is {@code column | type | value | value ...}, and each value is an expression
 * in the database's SQL.
 *
 * <p>The values are stored in one table {@code source}. Each has a row of its own, in which the
 * other columns are null, so that a refused value affects no other.
 */
final class SourceValues {
  /** Each value is stored twice. The second row, which Debezium streams, has its ID plus this. */
  static final int STREAMED = 10_000;

  final Map<String, String> types = new LinkedHashMap<>();
  final List<SourceValue> values = new ArrayList<>();

  /** One value. The index is its position among the values of its column. */
  record SourceValue(int id, String column, int index, String expression) {}

  SourceValues(String file) {
    for (List<String> line : lines(file)) {
      types.put(line.get(0), line.get(1));
      for (int i = 2; i < line.size(); i++) {
        values.add(new SourceValue(values.size() + 1, line.get(0), i - 2, line.get(i)));
      }
    }
  }

  /** Returns the cells of each line that is neither empty nor a comment. */
  static List<List<String>> lines(String file) {
    Path path = ProjectFiles.ROOT.resolve("integration-tests/src/test/resources/types/" + file);
    return Unchecked.call(() -> Files.readAllLines(path)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> List.of(line.strip().split(" +\\| +", -1)))
        .toList();
  }

  /** Creates the table {@code source}, with the rows that Debezium's snapshot is to read. */
  void createIn(Database database) {
    database.execute(
        types.entrySet().stream()
            .map(column -> ", " + column.getKey() + " " + column.getValue())
            .collect(joining("", "CREATE TABLE source (id int PRIMARY KEY", ")")));
    insertInto(database, 0);
  }

  void insertInto(Database database, int offset) {
    database.execute(
        values.stream()
            .map(
                value ->
                    "INSERT INTO source (id, %s) VALUES (%d, %s)"
                        .formatted(value.column, value.id + offset, value.expression))
            .collect(joining(";")));
  }
}

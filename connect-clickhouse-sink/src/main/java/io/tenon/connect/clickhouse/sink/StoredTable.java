package io.tenon.connect.clickhouse.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.clickhouse.connection.Sql;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table or view as the server describes it.
 *
 * @param version changes with its definition and its views
 * @param engineClauses the engine's name and arguments, and all that follows them
 * @param views the materialized views that its inserts reach
 */
record StoredTable(
    QualifiedName name,
    String version,
    String uuid,
    String engine,
    String engineClauses,
    String sortingKey,
    String partitionKey,
    String definition,
    String comment,
    List<Field> columns,
    List<QualifiedName> views) {
  private static final Pattern VIEW_TARGET =
      Pattern.compile(
          "CREATE MATERIALIZED VIEW %1$s\\.%1$s TO (%1$s)\\.(%1$s)".formatted(Sql.NAME));

  /**
   * A column.
   *
   * @param kind DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, or empty if it has no expression
   */
  record Field(String name, String type, String kind, String expression) {
    /** The arrays of a Nested must have one length. */
    boolean takesAnyValueOfItsType() {
      return !type.contains("JSON")
          && !name.contains(".")
          && expression.matches("|-?[\\d.]+|'[^']*'");
    }

    boolean computed() {
      return kind.equals("MATERIALIZED") || kind.equals("ALIAS");
    }
  }

  List<String> columnNames() {
    return columns.stream().map(Field::name).toList();
  }

  /** A digest of the definition, less the columns that can play no part in a row's refusal. */
  String checks() {
    List<String> words = Sql.names(definition);
    String rest = definition;
    for (Field field : columns) {
      if (field.takesAnyValueOfItsType() && Collections.frequency(words, field.name) == 1) {
        rest =
            rest.replace(
                String.join(" ", Sql.name(field.name), field.type, field.kind, field.expression)
                    .strip(),
                "");
      }
    }
    return UUID.nameUUIDFromBytes(
            (uuid + views + rest.replaceAll("(, )+", ", ").replace("(, ", "(").replace(", )", ")"))
                .getBytes(UTF_8))
        .toString();
  }

  boolean isReplicated() {
    return engine.matches("(Replicated|Shared).*");
  }

  /** Whether no merge alters a row. One may expire, unless a view would then be sent it again. */
  boolean keepsRowsAsSent() {
    String columnList = definition.substring(0, Math.max(0, definition.indexOf(") ENGINE = ")));
    return engine.equals("MergeTree")
        && !Sql.names(views.isEmpty() ? columnList : definition).contains("TTL")
        && !Sql.names(engineClauses).contains("GROUP");
  }

  boolean hasConstraints() {
    return Sql.names(definition).contains("CONSTRAINT");
  }

  /**
   * Partitions are written one after another, and an expression that is computed only then can fail
   * after the first.
   */
  boolean mayFailHalfway() {
    List<String> words = Sql.names(definition);
    return !partitionKey.isEmpty()
        && (sortingKey.matches(".*\\w\\(.*")
            || Stream.of("INDEX", "PROJECTION", "TTL").anyMatch(words::contains));
  }

  /** Where its rows go on to: its views, and if it is one itself, its target. */
  List<QualifiedName> next() {
    if (!engine.equals("MaterializedView")) {
      return views;
    }
    Matcher to = VIEW_TARGET.matcher(definition);
    QualifiedName target =
        to.lookingAt()
            ? new QualifiedName(Sql.unquote(to.group(1)), Sql.unquote(to.group(2)))
            : new QualifiedName(
                name.database(),
                uuid.matches("[0-]+") ? ".inner." + name.table() : ".inner_id." + uuid);
    return Stream.concat(Stream.of(target), views.stream()).toList();
  }
}

package io.tenon.connect.clickhouse.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
public record TableMetadata(
    ClickHouseTableName name,
    String version,
    String uuid,
    String engine,
    String engineClauses,
    String sortingKey,
    String partitionKey,
    String definition,
    String comment,
    List<Field> columns,
    List<ClickHouseTableName> views) {
  private static final Pattern VIEW_TARGET =
      Pattern.compile(
          "CREATE MATERIALIZED VIEW %1$s\\.%1$s TO (%1$s)\\.(%1$s)"
              .formatted(ClickHouseSyntax.NAME));

  private static final Pattern COLUMN_LIST =
      Pattern.compile("CREATE TABLE %1$s\\.%1$s \\(".formatted(ClickHouseSyntax.NAME));
  private static final Pattern CHECK =
      Pattern.compile(
          "CONSTRAINT (%s) CHECK (.*)".formatted(ClickHouseSyntax.NAME), Pattern.DOTALL);
  private static final Pattern TTL =
      Pattern.compile(" TTL (.*?)(?: SETTINGS .*)?$", Pattern.DOTALL);

  /** The functions whose result a second try of an insert may not get again. */
  private static final Pattern NON_DETERMINISTIC =
      Pattern.compile(
          "(?i)\\b(rand\\w*|now\\w*|today|yesterday|current_?(date|time)\\w*|utc_?timestamp"
              + "|generate\\w+|(dict|join)(Get|Has)\\w*|(row|block)Number\\w*|hostName)\\(");

  /**
   * A column.
   *
   * @param kind DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, or empty if it has no expression
   */
  public record Field(String name, String type, String kind, String expression) {
    /** The arrays of a Nested must have one length. */
    boolean takesAnyValueOfItsType() {
      return !type.contains("JSON")
          && !name.contains(".")
          && expression.matches("|-?[\\d.]+|'[^']*'");
    }

    public boolean computed() {
      return kind.equals("MATERIALIZED") || kind.equals("ALIAS");
    }
  }

  List<String> columnNames() {
    return columns.stream().map(Field::name).toList();
  }

  /** A digest of the definition, less the columns that can play no part in a row's refusal. */
  String checksDigest() {
    List<String> words = ClickHouseSyntax.names(definition);
    String rest = definition;
    for (Field field : columns) {
      if (field.takesAnyValueOfItsType() && Collections.frequency(words, field.name) == 1) {
        rest =
            rest.replace(
                String.join(
                        " ",
                        ClickHouseSyntax.name(field.name),
                        field.type,
                        field.kind,
                        field.expression)
                    .strip(),
                "");
      }
    }
    return UUID.nameUUIDFromBytes(
            (uuid + views + rest.replaceAll("(, )+", ", ").replace("(, ", "(").replace(", )", ")"))
                .getBytes(UTF_8))
        .toString();
  }

  public boolean isReplicated() {
    return engine.matches("(Replicated|Shared).*");
  }

  public boolean isMergeTree() {
    return engine.endsWith("MergeTree");
  }

  public boolean isDistributed() {
    return engine.equals("Distributed");
  }

  /** Whether it keeps rows as they come, and has no parts. */
  public boolean isLog() {
    return engine.matches("(Tiny|Stripe)?Log|Memory");
  }

  /** Whether it only passes rows on to other tables of its server, or drops them. */
  boolean storesNothing() {
    return engine.matches("Null|MaterializedView");
  }

  /** Whether no merge alters or removes a row before it expires. */
  public boolean keepsRowsAsSent() {
    return isLog() || engine.matches("(Replicated|Shared)?MergeTree");
  }

  /** Whether a row that is stored twice counts once. */
  public boolean collapsesDuplicates() {
    return engine.matches(".*ReplacingMergeTree|EmbeddedRocksDB");
  }

  /** The rules of its TTL that remove or alter rows, and do not only move them. */
  public List<String> ttlRules() {
    Matcher clause = TTL.matcher(engineClauses);
    return clause.find()
        ? ClickHouseSyntax.items(clause.group(1)).stream()
            .filter(rule -> !rule.matches("(?s).* (TO (VOLUME|DISK)|RECOMPRESS) .*"))
            .toList()
        : List.of();
  }

  /** Whether a TTL of the column's own, or a codec that loses precision, can alter its values. */
  public boolean altersValuesOf(Field field) {
    return declarations().stream()
        .filter(item -> item.startsWith(ClickHouseSyntax.name(field.name) + " "))
        .anyMatch(item -> ClickHouseSyntax.names(item).contains("TTL") || item.contains("SZ3"));
  }

  /** The condition of each CHECK constraint, by the constraint's name. */
  Map<String, String> constraints() {
    Map<String, String> constraints = new LinkedHashMap<>();
    for (String item : declarations()) {
      Matcher check = CHECK.matcher(item);
      if (check.matches()) {
        constraints.put(ClickHouseSyntax.unquote(check.group(1)), check.group(2));
      }
    }
    return constraints;
  }

  /** Whether an expression, through the defaults of its columns too, gives a row just one value. */
  public boolean isDeterministic(String expression) {
    Set<String> seen = new HashSet<>();
    for (Deque<String> texts = new ArrayDeque<>(List.of(expression)); !texts.isEmpty(); ) {
      String text = texts.remove();
      if (NON_DETERMINISTIC.matcher(text).find()) {
        return false;
      }
      List<String> names = ClickHouseSyntax.names(text);
      columns.stream()
          .filter(field -> names.contains(field.name) && seen.add(field.name))
          .forEach(field -> texts.add(field.expression));
    }
    return true;
  }

  /** Its columns, indexes and constraints, each as the server prints it. */
  private List<String> declarations() {
    Matcher start = COLUMN_LIST.matcher(definition);
    return start.lookingAt()
        ? ClickHouseSyntax.items(definition.substring(start.end()))
        : List.of();
  }

  boolean hasConstraints() {
    return ClickHouseSyntax.names(definition).contains("CONSTRAINT");
  }

  /**
   * Partitions are written one after another, and an expression that is computed only then can fail
   * after the first.
   */
  public boolean mayFailHalfway() {
    List<String> words = ClickHouseSyntax.names(definition);
    return !partitionKey.isEmpty()
        && (sortingKey.matches(".*\\w\\(.*")
            || Stream.of("INDEX", "PROJECTION", "TTL").anyMatch(words::contains));
  }

  /** Where its rows go on to: its views, and if it is one itself, its target. */
  public List<ClickHouseTableName> downstream() {
    if (!engine.equals("MaterializedView")) {
      return views;
    }
    Matcher to = VIEW_TARGET.matcher(definition);
    ClickHouseTableName target =
        to.lookingAt()
            ? new ClickHouseTableName(
                ClickHouseSyntax.unquote(to.group(1)), ClickHouseSyntax.unquote(to.group(2)))
            : new ClickHouseTableName(
                name.database(),
                uuid.matches("[0-]+") ? ".inner." + name.table() : ".inner_id." + uuid);
    return Stream.concat(Stream.of(target), views.stream()).toList();
  }
}

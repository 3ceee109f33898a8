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
 * @param version changes with the table's definition and with its list of views
 * @param engineClauses the engine's name and arguments, and all the clauses that follow them
 * @param views the materialized views that read the table's inserts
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

  /** The functions that may give another result when an insert is retried. */
  private static final Pattern NON_DETERMINISTIC =
      Pattern.compile(
          "(?i)\\b(rand\\w*|now\\w*|today|yesterday|current_?(date|time)\\w*|utc_?timestamp"
              + "|generate\\w+|(dict|join)(Get|Has)\\w*|(row|block)Number\\w*|hostName)\\(");

  /**
   * A column.
   *
   * @param kind DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, or empty if it has no expression
   */
  public record Field(String name, String type, String kind, String expression, String comment) {
    /**
     * False for a member of a Nested structure, among others, because its arrays must all have the
     * same length.
     */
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

  /**
   * A digest of the table's definition, without the columns that cannot cause a row to be refused.
   */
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

  /** Whether the engine appends rows as they arrive, and has no parts. */
  public boolean isLog() {
    return engine.matches("(Tiny|Stripe)?Log|Memory");
  }

  /** Whether the engine only passes rows on to other tables of its server, or drops them. */
  boolean storesNothing() {
    return engine.matches("Null|MaterializedView");
  }

  /** Whether no merge alters or removes a row before it expires. */
  public boolean keepsRowsAsSent() {
    return isLog() || engine.matches("(Replicated|Shared)?MergeTree");
  }

  /** Whether a row that is stored twice counts once, which makes inserts idempotent. */
  public boolean collapsesDuplicates() {
    return engine.matches(".*ReplacingMergeTree|EmbeddedRocksDB");
  }

  /**
   * The TTL rules that remove or alter rows. Rules that only move or recompress rows are left out.
   */
  public List<String> ttlRules() {
    Matcher clause = TTL.matcher(engineClauses);
    return clause.find()
        ? ClickHouseSyntax.items(clause.group(1)).stream()
            .filter(rule -> !rule.matches("(?s).* (TO (VOLUME|DISK)|RECOMPRESS) .*"))
            .toList()
        : List.of();
  }

  /** Whether a column TTL, or a lossy codec, can alter the column's values. */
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

  /**
   * Whether an expression always gives a row the same value. The default expressions of the columns
   * that it uses are checked too.
   */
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

  /** The table's columns, indexes and constraints, each as the server prints it. */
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
   * Whether an insert can fail after it has stored some rows. Partitions are written one after
   * another, and the expressions of the sorting key, indexes, projections and TTL are computed only
   * as each partition is written.
   */
  public boolean mayFailHalfway() {
    List<String> words = ClickHouseSyntax.names(definition);
    return !partitionKey.isEmpty()
        && (sortingKey.matches(".*\\w\\(.*")
            || Stream.of("INDEX", "PROJECTION", "TTL").anyMatch(words::contains));
  }

  /**
   * The tables that this table passes its rows to: its views, and its target if it is a view
   * itself.
   */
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

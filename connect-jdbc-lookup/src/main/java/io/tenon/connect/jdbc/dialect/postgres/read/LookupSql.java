package io.tenon.connect.jdbc.dialect.postgres.read;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The text of a lookup's statements. Each returns the selected columns first. */
final class LookupSql {
  private final PostgresTable table;
  private final String source;
  private final ReadableTable.LookupSpec spec;

  LookupSql(PostgresTable table, String source, ReadableTable.LookupSpec spec) {
    this.table = table;
    this.source = source;
    this.spec = spec;
  }

  /**
   * Finds one key, with a parameter for each part of the key. The server plans this statement once,
   * whereas it plans {@link #findMany} at each execution.
   */
  String findOne() {
    return rowsOf(part -> "?::" + keyType(part));
  }

  /**
   * Finds many keys, with an array of text for each part of the key. Each row ends with its key's
   * index, counted from 1. So the server's own comparison decides which key a row belongs to.
   */
  String findMany() {
    return "SELECT r.*, tenon_keys.n FROM ("
        + castKeys()
        + ") AS tenon_keys, LATERAL ("
        + rowsOf(part -> "tenon_keys.k" + part)
        + ") AS r LIMIT "
        + (LookupTable.MAX_ROWS + 1);
  }

  /**
   * Only casts the parameters of {@link #findMany}. OFFSET 0 makes the server cast each key just
   * once.
   */
  String castKeys() {
    return "SELECT "
        + eachPart(part -> "k" + part + "::" + keyType(part) + " AS k" + part, ", ")
        + ", n FROM unnest("
        + eachPart(part -> "?::text[]", ", ")
        + ") WITH ORDINALITY AS k("
        + eachPart(part -> "k" + part, ", ")
        + ", n) OFFSET 0";
  }

  /** Reads every row whose key has no null. Each row ends with its key. */
  String scan() {
    List<Integer> columns = Stream.concat(spec.selected().stream(), spec.key().stream()).toList();
    return select(columns)
        + eachPart(part -> column(spec.key().get(part)) + " IS NOT NULL", " AND ")
        + order();
  }

  private String rowsOf(IntFunction<String> keyPart) {
    return select(spec.selected())
        + eachPart(part -> table.equality(spec.key().get(part), keyPart.apply(part)), " AND ")
        + order()
        + " LIMIT "
        + spec.rowsPerKey();
  }

  private String select(List<Integer> columns) {
    return "SELECT "
        + columns.stream().map(this::column).collect(joining(", "))
        + " FROM "
        + source
        + " AS t WHERE ";
  }

  private String order() {
    return spec.order().isEmpty()
        ? ""
        : spec.order().stream()
            .map(
                by ->
                    column(by.column())
                        + (by.descending() ? " DESC" : "")
                        + (by.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
            .collect(joining(", ", " ORDER BY ", ""));
  }

  private String column(int column) {
    return "t." + table.column(column);
  }

  private String eachPart(IntFunction<String> text, String separator) {
    return IntStream.range(0, spec.key().size()).mapToObj(text).collect(joining(separator));
  }

  /**
   * Integer keys are cast to int8, so a number that is too large for a narrower column matches no
   * row and raises no error.
   */
  private String keyType(int part) {
    PostgresType type = table.types().get(spec.key().get(part));
    return type.family().isInteger() ? "int8" : type.name();
  }
}

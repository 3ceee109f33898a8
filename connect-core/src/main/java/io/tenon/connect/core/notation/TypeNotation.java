package io.tenon.connect.core.notation;

import io.tenon.connect.core.record.QuotedText;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code BIGINT}, or {@code id BIGINT KEY, tags ARRAY<STRING>}. Keywords take any letter
 * case, names keep theirs, and everything may be null. A mistake throws {@link
 * IllegalArgumentException} with its position.
 */
public final class TypeNotation {
  /** The parameter of a Decimal in which Confluent and Debezium keep its precision. */
  public static final String PRECISION = "connect.decimal.precision";

  public static final int MAX_PRECISION = 1000;
  private static final String TYPES =
      "a type (BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL, STRING, BYTES, DATE, TIME, TIMESTAMP, ARRAY,"
          + " MAP or STRUCT)";

  private final Tokens tokens;
  private final List<Column> columns = new ArrayList<>();
  private @Nullable Schema bare;

  private record Column(String name, Schema schema, boolean key) {}

  private TypeNotation(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Of a list with columns marked KEY, a key has those and a value has the others. */
  public static Declaration parse(String text, boolean isKey) {
    TypeNotation notation = new TypeNotation(new Tokens(text, 0, text.length()));
    notation.readDeclaration();
    if (notation.bare != null) {
      return new Declaration(notation.bare, List.of());
    }
    boolean marked = notation.columns.stream().anyMatch(Column::key);
    SchemaBuilder row = SchemaBuilder.struct();
    notation.columns.stream()
        .filter(column -> !marked || column.key == isKey)
        .forEach(column -> row.field(column.name, column.schema));
    if (row.fields().isEmpty()) {
      throw new IllegalArgumentException("every column is marked KEY, so the value has none");
    }
    Schema schema = row.build();
    return new Declaration(schema, schema.fields());
  }

  /** The bare type that stands between two indexes of a longer text. */
  public static Schema parseType(String text, int start, int end) {
    Tokens tokens = new Tokens(text, start, end);
    Schema type = new TypeNotation(tokens).type(0);
    tokens.expect("", "the end of the type");
    return type;
  }

  private void readDeclaration() {
    if (tokens.accept("(")) {
      readColumns();
      tokens.expect(")", "a comma or )");
    } else if (startsName(tokens.peek(1))
        || startsQuoted(tokens.peek(0))
        || tokens.peek(1).equals(",")) {
      readColumns();
    } else {
      bare = type(0);
    }
    tokens.expect("", bare == null ? "a comma or the end" : "the end");
  }

  private void readColumns() {
    Set<String> names = new HashSet<>();
    do {
      String name = name(names);
      Schema schema = type(1);
      boolean primary = tokens.accept("PRIMARY");
      if (primary) {
        tokens.expect("KEY", "KEY");
      }
      if (primary || !acceptHeader()) {
        columns.add(new Column(name, schema, primary || tokens.accept("KEY")));
      }
    } while (tokens.accept(","));
  }

  /** A column of a record's headers is in neither its key nor its value. */
  private boolean acceptHeader() {
    if (!tokens.accept("HEADER")) {
      return tokens.accept("HEADERS");
    }
    tokens.expect("(", "(");
    while (!tokens.peek(0).isEmpty() && !tokens.peek(0).equals(")")) {
      tokens.take();
    }
    tokens.expect(")", ")");
    return true;
  }

  /** Two names may differ only in letter case if one of them is quoted. */
  private String name(Set<String> taken) {
    String token = tokens.peek(0);
    if (!startsName(token) || token.matches("[`\"]{1,2}")) {
      throw startsQuoted(token)
          ? tokens.mistake("the quotes hold no name, or are never closed")
          : tokens.expected("a name");
    }
    String name = QuotedText.unquote(tokens.written());
    if (!taken.add("`" + name) || (!startsQuoted(token) && !taken.add(token))) {
      throw tokens.mistake("there is a second " + Names.quote(name));
    }
    tokens.take();
    return name;
  }

  private Schema type(int depth) {
    if (depth >= Json.MAX_DEPTH) {
      throw tokens.mistake("types are nested more than " + Json.MAX_DEPTH + " deep");
    }
    Supplier<SchemaBuilder> type =
        switch (tokens.peek(0)) {
          case "BOOLEAN" -> SchemaBuilder::bool;
          case "INT", "INTEGER" -> SchemaBuilder::int32;
          case "BIGINT" -> SchemaBuilder::int64;
          case "DOUBLE" -> SchemaBuilder::float64;
          case "STRING", "VARCHAR" -> this::string;
          case "BYTES" -> SchemaBuilder::bytes;
          case "DECIMAL" -> this::decimal;
          case "DATE" -> org.apache.kafka.connect.data.Date::builder;
          case "TIME" -> org.apache.kafka.connect.data.Time::builder;
          case "TIMESTAMP" -> org.apache.kafka.connect.data.Timestamp::builder;
          case "ARRAY" -> () -> array(depth + 1);
          case "MAP" -> () -> map(depth + 1);
          case "STRUCT" -> () -> struct(depth + 1);
          default -> throw tokens.expected(TYPES);
        };
    tokens.take();
    return type.get().optional().build();
  }

  /** ksqlDB describes a text column as VARCHAR(STRING). */
  private SchemaBuilder string() {
    if (tokens.accept("(")) {
      tokens.expect("STRING", "no length, since text has none here");
      tokens.expect(")", ")");
    }
    return SchemaBuilder.string();
  }

  private SchemaBuilder decimal() {
    tokens.expect("(", "a precision and a scale, as in DECIMAL(10,2)");
    int precision = number("a precision", 1, MAX_PRECISION);
    int scale = tokens.accept(",") ? number("a scale", 0, precision) : 0;
    tokens.expect(")", ")");
    return Decimal.builder(scale).parameter(PRECISION, Integer.toString(precision));
  }

  private int number(String what, int min, int max) {
    int number = tokens.peek(0).matches("\\d{1,9}") ? Integer.parseInt(tokens.peek(0)) : -1;
    if (number < min || number > max) {
      throw tokens.expected(what + " from " + min + " to " + max);
    }
    tokens.take();
    return number;
  }

  private SchemaBuilder array(int depth) {
    tokens.expect("<", "<, as in ARRAY<STRING>");
    Schema element = type(depth);
    tokens.expect(">", ">");
    return SchemaBuilder.array(element);
  }

  private SchemaBuilder map(int depth) {
    tokens.expect("<", "<, as in MAP<STRING, INT>");
    Schema key = type(depth);
    tokens.expect(",", "a comma and the type of the map's values");
    Schema value = type(depth);
    tokens.expect(">", ">");
    return SchemaBuilder.map(key, value);
  }

  private SchemaBuilder struct(int depth) {
    tokens.expect("<", "<, as in STRUCT<id BIGINT>");
    SchemaBuilder struct = SchemaBuilder.struct();
    Set<String> names = new HashSet<>();
    if (!tokens.accept(">")) {
      do {
        struct.field(name(names), type(depth));
      } while (tokens.accept(","));
      tokens.expect(">", "a comma or >");
    }
    return struct;
  }

  private static boolean startsName(String token) {
    return token.matches("[\\p{L}\\p{N}_@]+") || startsQuoted(token);
  }

  private static boolean startsQuoted(String token) {
    return token.startsWith("`") || token.startsWith("\"");
  }
}

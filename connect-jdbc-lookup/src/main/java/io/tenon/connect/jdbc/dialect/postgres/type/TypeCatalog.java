package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Queries;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Looks up column types in {@code pg_type}, and chooses the coercion of each. */
public final class TypeCatalog {
  private static final String TYPE =
      """
      SELECT t.typname, format('%I.%I', n.nspname, t.typname), n.nspname = 'pg_catalog', t.typtype,
        t.typbasetype, t.typtypmod, CASE WHEN t.typlen = -1 THEN t.typelem ELSE 0 END, t.typdelim
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE t.oid = ?
      """;
  private static final ValueType ANY_INTEGER = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE);
  private static final ValueType ANY_TEXT = Scalars.TEXT.then(TypeCatalog::withoutNul);

  private final Connection connection;
  private final Temporals temporals;
  private final RoundingMode rounding;
  private final Map<Long, Entry> entries = new HashMap<>();

  private record Entry(
      String simpleName,
      String name,
      boolean builtIn,
      String kind,
      long base,
      int baseModifier,
      long element,
      String delimiter) {}

  public TypeCatalog(Connection connection, Temporals temporals, RoundingMode rounding) {
    this.connection = connection;
    this.temporals = temporals;
    this.rounding = rounding;
  }

  public PostgresType of(String column, long oid, int modifier) throws SQLException {
    Entry entry = entry(oid);
    if (entry.kind.equals("d")) {
      return of(column, entry.base, entry.baseModifier).asDomain();
    }
    if (entry.element != 0) {
      PostgresType element = of(column, entry.element, modifier);
      ValueType array =
          UnionValues.unwrapping(TextForms.array(element, entry.delimiter))
              .then(TypeCatalog::withoutNul);
      return new PostgresType(
          entry.name, TypeFamily.TEXT_FORM, modifier, false, array, array, element);
    }
    if (entry.name.equals(Money.NAME)) {
      ValueType amounts = Money.of(connection).values(rounding).then(TypeCatalog::withoutNul);
      return new PostgresType(
          entry.name, TypeFamily.TEXT_FORM, modifier, false, amounts, amounts, null);
    }
    TypeFamily family =
        entry.builtIn ? TypeFamily.ofBuiltIn(entry.simpleName) : TypeFamily.TEXT_FORM;
    if (entry.kind.equals("e")) {
      family = TypeFamily.TEXT;
    }
    Temporals times = temporals.forColumn(column);
    // A user's composite type may be named like a type of an extension.
    String name = entry.kind.equals("c") ? "" : entry.simpleName;
    ValueType values = coercion(family, name, modifier, times);
    ValueType keys =
        switch (family) {
          case INT2, INT4, INT8 -> ANY_INTEGER;
          default -> coercion(family, name, -1, times);
        };
    return new PostgresType(entry.name, family, modifier, false, values, keys, null);
  }

  private ValueType coercion(TypeFamily family, String name, int modifier, Temporals times) {
    return switch (family) {
      case BOOL -> Scalars.BOOLEAN;
      case INT2 -> Numbers.integer(Short.MIN_VALUE, Short.MAX_VALUE);
      case INT4 -> Numbers.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case INT8 -> ANY_INTEGER;
      case FLOAT4 -> Numbers.FLOAT32;
      case FLOAT8 -> Numbers.FLOAT64;
      case NUMERIC ->
          modifier < 0
              ? Numbers.DECIMAL
              : Decimals.of(
                  PostgresType.precision(modifier), PostgresType.scale(modifier), rounding);
      case TEXT -> text(name, modifier);
      case BYTEA -> Scalars.BYTES;
      case UUID -> Scalars.UUID;
      case JSON, JSONB -> Json.TYPE.then(TypeCatalog::withoutNul);
      case DATE -> times.date().then(PostgresTime::days);
      case TIME -> times.time(modifier).then(value -> PostgresTime.timeMicros(value, modifier));
      case TIMESTAMP -> times.timestamp().then(value -> PostgresTime.micros(value, modifier));
      case TIMESTAMPTZ -> times.instant().then(value -> PostgresTime.micros(value, modifier));
      case TEXT_FORM -> TextForms.of(name, modifier, times).then(TypeCatalog::withoutNul);
    };
  }

  /**
   * Checks the length here, because the server would silently cut excess trailing spaces from a
   * varchar. In a char column trailing spaces have no meaning, so they are removed first.
   */
  private static ValueType text(String name, int modifier) {
    ValueType text = name.equals("bpchar") ? ANY_TEXT.then(TypeCatalog::withoutPadding) : ANY_TEXT;
    return modifier < 0 ? text : text.then(Scalars.lengthLimit(modifier - PostgresType.HEADER));
  }

  private static Object withoutPadding(Object value) {
    String text = (String) value;
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static Object withoutNul(Object text) {
    if (((String) text).indexOf(0) >= 0) {
      throw new BadRecordException("the text holds a NUL character, which PostgreSQL cannot store");
    }
    return text;
  }

  private Entry entry(long oid) throws SQLException {
    Entry entry = entries.get(oid);
    if (entry == null) {
      entry = Queries.queryOne(connection, TYPE, TypeCatalog::read, oid);
      entries.put(oid, entry);
    }
    return entry;
  }

  private static Entry read(ResultSet row) throws SQLException {
    return new Entry(
        row.getString(1),
        row.getString(2),
        row.getBoolean(3),
        row.getString(4),
        row.getLong(5),
        row.getInt(6),
        row.getLong(7),
        row.getString(8));
  }
}

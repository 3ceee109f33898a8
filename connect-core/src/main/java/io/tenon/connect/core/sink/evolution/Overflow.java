package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.value.Coercion;
import java.math.BigInteger;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A field whose values its column may not hold, and the change that would make room. A column is
 * altered only once a value needs it, so a table that is narrower than its schema on purpose is not
 * rewritten for nothing.
 *
 * @param shownBy tells the values, null among them, that need the change
 * @param silent whether the column's coercion lets such a value pass, so that it must be looked for
 */
record Overflow(
    MatchedField field, ColumnChange change, Predicate<@Nullable Object> shownBy, boolean silent) {
  private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*?)0*(?!\\d)");
  private static final Pattern PLAIN_INTEGER = Pattern.compile("0|-?[1-9]\\d*");

  static Overflow ofNull(MatchedField field) {
    return new Overflow(field, new ColumnChange.AllowNull(field.column()), Objects::isNull, true);
  }

  /**
   * Returns null if the column holds every value of the field, or if no type would hold more.
   *
   * @param sourceRow whether the field's type is that of a source's column. In any other record,
   *     text in a number's column is a mistake, and the table's owner has chosen how exact floats
   *     are, and times too unless the column refuses further digits
   */
  static @Nullable Overflow ofType(
      MatchedField field, Column column, ColumnDefinitions definitions, boolean sourceRow) {
    Schema schema = field.schema();
    Capacity held = definitions.capacity(field.column());
    Capacity sent = schema == null ? null : Capacity.of(schema);
    if (schema == null || held == null || sent == null) {
      return null;
    }
    Capacity wider = held.widenedFor(sent, definitions.ceiling());
    if (wider == null || (!sourceRow && !isOfOneKind(held, sent))) {
      return null;
    }
    Predicate<Object> altered = alteredBy(held, sent, schema);
    if (!sourceRow && held.family() == Capacity.Family.FLOAT) {
      return null;
    }
    boolean silent = altered != null && sourceRow;
    Predicate<Object> needs = altered == null ? value -> true : altered;
    Predicate<Object> shownBy =
        silent ? needs : needs.and(refusedBy(column.type().from(schema), held));
    return new Overflow(
        field,
        new ColumnChange.Widen(field.column(), wider),
        value -> value != null && !UnavailableValue.is(value) && shownBy.test(value),
        silent);
  }

  private static boolean isOfOneKind(Capacity held, Capacity sent) {
    return held.family() == sent.family() || (isExact(held) && isExact(sent));
  }

  private static boolean isExact(Capacity type) {
    return type.family() == Capacity.Family.INTEGER || type.family() == Capacity.Family.DECIMAL;
  }

  /** Returns null if the column refuses every value that it cannot hold as it is. */
  private static @Nullable Predicate<Object> alteredBy(
      Capacity held, Capacity sent, Schema schema) {
    return switch (held.family()) {
      case FLOAT ->
          value -> value instanceof Double real && Double.compare(real.floatValue(), real) != 0;
      case TIME, TIMESTAMP -> hasMoreDigits(held.scale(), sent.scale(), schema);
      case INTEGER ->
          sent.family() == Capacity.Family.TEXT ? value -> !isInteger(value, held) : null;
      default -> null;
    };
  }

  private static boolean isInteger(Object value, Capacity held) {
    String text = value.toString();
    return text.length() <= held.size()
        && PLAIN_INTEGER.matcher(text).matches()
        && new BigInteger(text).bitLength() < held.size();
  }

  static Predicate<Object> hasMoreDigits(int held, int sent, Schema schema) {
    if (schema.type() == Schema.Type.STRING) {
      return value -> {
        Matcher fraction = FRACTION.matcher(value.toString());
        return fraction.find() && fraction.group(1).length() > held;
      };
    }
    long unit = BigInteger.TEN.pow(sent - held).longValueExact();
    return value ->
        (value instanceof java.util.Date date
                    ? date.toInstant().toEpochMilli()
                    : ((Number) value).longValue())
                % unit
            != 0;
  }

  private static Predicate<Object> refusedBy(Coercion coercion, Capacity held) {
    if (held.family() == Capacity.Family.TEXT) {
      return value -> value.toString().codePoints().count() > held.size();
    }
    return value -> {
      try {
        coercion.apply(value);
        return false;
      } catch (BadRecordException refused) {
        return true;
      }
    };
  }
}

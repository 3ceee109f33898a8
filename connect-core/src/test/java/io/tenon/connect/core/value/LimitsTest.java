package io.tenon.connect.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Input up to a limit is accepted unchanged. Input past the limit is refused at once with the
 * reason, and never overflows the stack or fills the heap.
 */
@Timeout(5)
class LimitsTest {
  private static final Temporals TEMPORALS = new Temporals(ZoneOffset.UTC, ChronoUnit.MILLIS);
  private static final String DIGITS = "1 to 10000 digits";
  private static final String NUMBER = "expected a number";
  private static final String DATE = "expected a date or time";
  private static final String FLAG = "expected true, false";
  private static final long FIRST_MILLI = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  private static final long LAST_MILLI = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  /**
   * A column type with a text that it accepts, and its reasons for refusing other input.
   *
   * @param tooLong the reason for a number with too many digits
   * @param hugeExponent the reason for text with an enormous exponent
   * @param otherText the reason for text that is not a number
   */
  private record Column(
      ValueType type,
      String text,
      Object result,
      String tooLong,
      String hugeExponent,
      String otherText) {}

  private static final UUID ID = new UUID(1, 2);
  private static final List<Column> COLUMNS =
      List.of(
          new Column(Numbers.integer(0, 9), "9", 9L, DIGITS, DIGITS, NUMBER),
          new Column(
              Numbers.decimal(9, 2),
              "9999999.99",
              new BigDecimal("9999999.99"),
              DIGITS,
              DIGITS,
              NUMBER),
          new Column(Numbers.FLOAT32, "3e38", 3e38f, DIGITS, DIGITS, NUMBER),
          new Column(Scalars.UUID, ID.toString(), ID, "a UUID", "a UUID", "a UUID"),
          new Column(Scalars.BOOLEAN, "1", true, FLAG, FLAG, FLAG),
          new Column(TEMPORALS.date(), "2932896", LocalDate.of(9999, 12, 31), DIGITS, DATE, DATE),
          new Column(
              TEMPORALS.time(),
              "86400000",
              Duration.ofDays(1),
              DIGITS,
              "a time of day",
              "a time of day"),
          new Column(TEMPORALS.instant(), "1e3", Instant.ofEpochSecond(1), DIGITS, DATE, DATE));

  @Test
  void nestingIsAcceptedUpToItsLimit() {
    String text = "[".repeat(100) + "1" + "]".repeat(100);

    assertThat(Json.TYPE.from(null).apply(nested(100))).isEqualTo(text);
    assertThat(Json.read(text)).isEqualTo(nested(100));
  }

  @Test
  void deepNestingIsRefused() {
    assertRefused(Json.TYPE, nested(101), "nested more than 100 deep");
    assertRefused(Json.TYPE, nested(100_000), "nested more than 100 deep");
    assertThatThrownBy(() -> Json.read("[".repeat(100_000) + "]".repeat(100_000)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("not valid JSON");
  }

  @Test
  void numberIsAcceptedUpToItsLimitOfDigits() {
    for (String text : List.of("9".repeat(10_000), "1e9999", "1e-10000")) {
      assertThat(Numbers.DECIMAL.from(null).apply(text)).isEqualTo(new BigDecimal(text));
    }
    for (String text : List.of("9".repeat(10_001), "1e10000", "1e-10001")) {
      assertRefused(Numbers.DECIMAL, text, DIGITS);
    }
  }

  @Test
  void everyTypeAcceptsAnOrdinaryValueAndRefusesEnormousNumbers() {
    for (Column column : COLUMNS) {
      assertThat(column.type.from(null).apply(column.text)).isEqualTo(column.result);
      assertRefused(column.type, "9".repeat(1_000_000), column.tooLong);
      assertRefused(column.type, new BigDecimal("1e2000000000"), column.tooLong);
      assertRefused(column.type, "1e2000000000", column.hugeExponent);
      assertRefused(column.type, "1e-2000000000", column.hugeExponent);
      assertRefused(column.type, ",".repeat(9_000) + "x", column.otherText);
    }
  }

  @Property(seed = "6")
  void wholeNumberIsAcceptedExactlyWithinTheRangeOfItsType(@ForAll("counts") long count) {
    if (count >= 0 && count <= 9) {
      assertThat(Numbers.integer(0, 9).from(null).apply(count)).isEqualTo(count);
    } else {
      assertRefused(Numbers.integer(0, 9), count, "outside 0 to 9");
    }
    if (count >= 0 && count <= 86_400_000) {
      assertThat(TEMPORALS.time().from(null).apply(count)).isEqualTo(Duration.ofMillis(count));
    } else {
      assertRefused(TEMPORALS.time(), count, "outside one day");
    }
    if (count >= FIRST_MILLI && count <= LAST_MILLI) {
      assertThat(TEMPORALS.instant().from(null).apply(count))
          .isEqualTo(Instant.ofEpochMilli(count));
    } else {
      assertRefused(TEMPORALS.instant(), count, "outside the years 1 to 9999");
    }
    assertThat(Scalars.TEXT.from(null).apply(count)).isEqualTo(Long.toString(count));
  }

  /** Returns numbers at and around each limit, and numbers of any size. */
  @Provide
  Arbitrary<Long> counts() {
    return Arbitraries.oneOf(
        Arbitraries.longs(),
        Arbitraries.of(0L, 9L, 86_400_000L, FIRST_MILLI, LAST_MILLI)
            .flatMap(limit -> Arbitraries.longs().between(limit - 1, limit + 1)));
  }

  /**
   * A value that contradicts its schema must never throw anything but a bad record, since any other
   * exception fails the task. {@link ConnectTypeTest} states the results for values that match.
   */
  @Property(tries = 2000, seed = "5")
  void noValueThrowsAnythingButABadRecord(
      @ForAll("values") Object value,
      @ForAll("logicalTypes") ConnectType logical,
      @ForAll boolean withSchema) {
    Schema schema = withSchema ? SchemaBuilder.int64().name(logical.schemaName()).build() : null;
    for (ValueType type :
        Stream.concat(
                COLUMNS.stream().map(Column::type),
                Stream.of(
                    Scalars.TEXT,
                    Scalars.BYTES,
                    Json.TYPE,
                    TEMPORALS.timestamp(),
                    TEMPORALS.interval()))
            .toList()) {
      try {
        assertThat(type.from(schema).apply(value)).isNotNull();
      } catch (BadRecordException e) {
        assertThat(e).message().isNotBlank();
      }
    }
  }

  @Provide
  Arbitrary<ConnectType> logicalTypes() {
    return Arbitraries.of(EnumSet.range(ConnectType.DECIMAL, ConnectType.JSON));
  }

  @Provide
  Arbitrary<Object> values() {
    return Arbitraries.oneOf(
        Arbitraries.longs(),
        Arbitraries.doubles().withSpecialValue(Double.NaN),
        Arbitraries.longs().map(java.util.Date::new),
        Arbitraries.strings().withChars("0123456789-:TZ+. e").ofMaxLength(25),
        Arbitraries.of(
            true, List.of(1), Map.of("scale", 1), new byte[3], "2024-03-01T25:00+99:00"));
  }

  private static Object nested(int depth) {
    Object value = 1;
    for (int i = 0; i < depth; i++) {
      value = List.of(value);
    }
    return value;
  }

  private static void assertRefused(ValueType type, Object value, String reason) {
    assertThatThrownBy(() -> type.from(null).apply(value))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(reason);
  }
}

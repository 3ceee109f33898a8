package io.tenon.connect.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.ZoneOffset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which bare numbers are taken as times, in a column named {@code c}. */
class EpochUnitTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                        | false | instant  | 1709287200000       | 2024-03-01T10:00:00Z
          ''                        | true  | instant  | 1709287200000       | 2024-03-01T10:00:00Z
          ''                        | false | instant  | 1709287200000.5     | 2024-03-01T10:00:00.000500Z
          ''                        | false | instant  | 31536000000         | 1971-01-01T00:00:00Z
          ''                        | false | instant  | -2208988800000      | 1900-01-01T00:00:00Z
          ''                        | false | instant  | 0                   | 1970-01-01T00:00:00Z
          ''                        | false | instant  | 253402300799999     | 9999-12-31T23:59:59.999Z
          ''                        | false | instant  | -62135596800000     | 0001-01-01T00:00:00Z
          ''                        | false | time     | 60000000            | PT16H40M
          ''                        | false | interval | 1500                | PT1.5S
          ''                        | true  | interval | 0                   | PT0S
          ''                        | true  | instant  | 0                   | 1970-01-01T00:00:00Z
          c:milliseconds            | true  | instant  | 19783               | 1970-01-01T00:00:19.783Z
          SECONDS                   | false | instant  | 1709287200.25       | 2024-03-01T10:00:00.250Z
          milliseconds              | false | instant  | 1709287200          | 1970-01-20T18:48:07.200Z
          microseconds              | true  | instant  | 171590400000000     | 1975-06-10T00:00:00Z
          microseconds              | true  | time     | 60000000            | PT1M
          microseconds              | true  | interval | 3600000000          | PT1H
          microseconds              | true  | time(3)  | 36000000000         | PT10H
          nanoseconds               | false | instant  | 1709287200000000001 | 2024-03-01T10:00:00.000000001Z
          microseconds,C:seconds    | true  | instant  | 1709287200          | 2024-03-01T10:00:00Z
          d:seconds , microseconds, | false | instant  | 1709287200000000    | 2024-03-01T10:00:00Z
          "c" : microseconds        | true  | instant  | 1709287200000       | 1970-01-20T18:48:07.200Z
          *:microseconds            | true  | time(3)  | 60000000            | PT1M
          *:seconds,c:milliseconds  | true  | instant  | 171590400000000     | 7407-06-27T00:00:00Z
          """)
  void numberIsTakenWhereItsUnitIsStatedOrBeyondDoubt(
      String option, boolean debezium, String type, String number, String time) {
    Coercion coercion = plan(option, debezium, type);

    assertThat(coercion.apply(number)).hasToString(time);
    assertThat(coercion.apply(Json.read(number))).hasToString(time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''           | false | instant  | 1709287200          | seconds
          ''           | false | instant  | 1709287200.123      | seconds
          ''           | false | instant  | -315619200          | seconds
          ''           | false | instant  | 171590400000000     | microseconds
          ''           | false | instant  | -31536000000000     | microseconds
          ''           | false | instant  | 1709287200000000    | microseconds
          ''           | false | time     | 36000000000         | microseconds
          ''           | true  | time     | 60000000            | microseconds
          ''           | true  | interval | 3600000000          | microseconds
          ''           | true  | instant  | 19783               | milliseconds
          ''           | true  | instant  | -400                | milliseconds
          ''           | false | instant  | 19783               | milliseconds
          microseconds | true  | instant  | 19783               | microseconds
          d:seconds    | false | instant  | 1709287200          | seconds
          seconds      | false | instant  | 1709287200000       | milliseconds
          milliseconds | true  | instant  | 171590400000000     | microseconds
          microseconds | false | instant  | 1709287200000       | milliseconds
          microseconds | true  | instant  | 253402300799999     | milliseconds
          microseconds | true  | time(3)  | 36000000            | milliseconds
          nanoseconds  | false | instant  | 1709287200000000    | microseconds
          """)
  void numberInDoubtIsRefusedWithTheLikelyUnit(
      String option, boolean debezium, String type, String number, String likely) {
    Coercion coercion = plan(option, debezium, type);

    for (Object value : new Object[] {number, Json.read(number)}) {
      assertThatThrownBy(() -> coercion.apply(value))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("set epoch.unit=c:" + likely);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          minutes                | found minutes
          at:hours               | found at:hours
          :seconds               | found :seconds
          seconds,milliseconds   | only one unit
          at:seconds,AT:seconds  | two units
          """)
  void mistakeInTheOptionIsNamed(String option, String problem) {
    assertThatThrownBy(() -> EpochUnit.parse(option))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(problem);
  }

  private static Coercion plan(String option, boolean debezium, String type) {
    Temporals times = new Temporals(ZoneOffset.UTC, EpochUnit.parse(option)).forColumn("c");
    ValueType column =
        switch (type) {
          case "time" -> times.time();
          case "time(3)" -> times.time(3);
          case "interval" -> times.interval();
          default -> times.instant();
        };
    return column.from(debezium ? DebeziumJson.UNSTATED.schema() : null);
  }
}

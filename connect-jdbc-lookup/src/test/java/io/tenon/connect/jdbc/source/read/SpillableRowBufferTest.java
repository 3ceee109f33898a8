package io.tenon.connect.jdbc.source.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpillableRowBufferTest {
  /** Values of each class that a column or a position is read as. */
  static Stream<List<?>> valuesOfEachClass() {
    return Stream.of(
        Arrays.asList(true, false, null),
        List.of(Byte.MIN_VALUE, Byte.MAX_VALUE),
        List.of(Short.MIN_VALUE, Short.MAX_VALUE),
        List.of(Integer.MIN_VALUE, 0, Integer.MAX_VALUE),
        List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE),
        List.of(0.1f, -0.0f, Float.NaN, Float.NEGATIVE_INFINITY),
        List.of(0.1, -0.0, Double.NaN, Double.MIN_VALUE),
        Stream.of("0.00", "-1.50", "1E+3", "1234567890123456789012345678.90")
            .map(BigDecimal::new)
            .toList(),
        List.of("", "a\0b", "é€😀", "unpaired \ud83d"),
        List.of(new byte[0], new byte[] {0, -1}, new byte[200_000]),
        List.of(Date.from(Instant.ofEpochMilli(-1)), Date.from(Instant.ofEpochSecond(1L << 40))),
        List.of(Instant.MIN, Instant.ofEpochSecond(-1, 123_456_789), Instant.MAX),
        List.of(LocalDateTime.MIN, LocalDateTime.parse("1969-03-01T10:00:00.5"), LocalDateTime.MAX),
        List.of(
            List.of(), Arrays.asList("x", null), List.of(new BigDecimal("1.0")), List.of(1, 2)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("valuesOfEachClass")
  void valuesComeBackEqualAcrossTheSpill(List<?> values) {
    Object[] row = values.toArray();
    assertThat(spilled(row)).isNotSameAs(row).isEqualTo(row);
  }

  @ParameterizedTest
  @ValueSource(ints = {21_844, 21_845, 21_846, 100_001})
  void longTextComesBackWhole(int length) {
    Object[] row = {"€".repeat(length), "😀".repeat(length), "next"};
    assertThat(spilled(row)).isEqualTo(row);
  }

  @Test
  void bytesInsideAnArrayComeBack() {
    Object[] row = spilled(new Object[] {List.of(new byte[] {1, -1})});
    assertThat(((List<?>) row[0]).toArray()).isEqualTo(new Object[] {new byte[] {1, -1}});
  }

  /** Each third row spills the buffer, so the last rows may or may not be in memory. */
  @ParameterizedTest
  @ValueSource(ints = {0, 2, 3, 4, 9, 11})
  void rowsKeepTheirOrderAcrossFileAndMemory(int count) {
    List<Object> replayed = new ArrayList<>();
    try (SpillableRowBuffer buffer = new SpillableRowBuffer(25)) {
      IntStream.range(0, count).forEach(number -> buffer.add(new Object[] {number}, 10));
      buffer.replay().forEachRemaining(row -> replayed.add(row[0]));
    }
    assertThat(replayed).isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  @Test
  void valueOfAnotherClassIsRefusedAndNotChanged() {
    assertThatThrownBy(() -> spilled(new Object[] {new UUID(1, 2)}))
        .hasMessageContaining("java.util.UUID");
  }

  private static Object[] spilled(Object[] row) {
    try (SpillableRowBuffer buffer = new SpillableRowBuffer(0)) {
      buffer.add(row, 1);
      return buffer.replay().next();
    }
  }
}

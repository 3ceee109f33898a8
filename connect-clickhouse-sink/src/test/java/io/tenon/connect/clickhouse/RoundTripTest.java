package io.tenon.connect.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random values of each type come back from the server as they went. */
class RoundTripTest {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.nnnnnnnnn", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final TestServer db = new TestServer();

  /** A value as a record gives it, and as SQL writes it. */
  private record Sample(Object value, String sql) {
    static Sample ofText(Object text) {
      return new Sample(text.toString(), ClickHouseSyntax.literal(text.toString()));
    }
  }

  private record Type(String name, Function<Random, Sample> samples) {}

  @Property(seed = "7", tries = 8)
  void sinkStoresWhatTheServersOwnParserStores(@ForAll Random random, @ForAll boolean exactlyOnce) {
    db.open();
    try {
      List<Type> types = new ArrayList<>(scalars(random));
      List.copyOf(types).forEach(type -> types.add(wrapped(type, random)));
      db.appendTable(
          IntStream.range(0, types.size())
              .mapToObj(i -> ", c" + i + " " + types.get(i).name)
              .collect(joining("", "id Int32", "")));
      db.execute("CREATE TABLE model AS t");
      SinkRun sink = db.intolerantSink("exactlyOnce=" + exactlyOnce, "time.rounding=down");
      StringJoiner values = new StringJoiner(", ", "INSERT INTO model VALUES ", "");
      for (int id = 0; id < 25; id++) {
        List<Sample> row = types.stream().map(type -> type.samples.apply(random)).toList();
        Map<String, Object> record = new HashMap<>(Map.of("id", id));
        IntStream.range(0, row.size()).forEach(i -> record.put("c" + i, row.get(i).value));
        sink.add(null, record);
        values.add(row.stream().map(Sample::sql).collect(joining(", ", "(" + id + ", ", ")")));
      }

      sink.flush();
      db.execute(values.toString());

      assertThat(db.rows("SELECT * FROM t ORDER BY id FORMAT TSKV"))
          .hasSize(25)
          .isEqualTo(db.rows("SELECT * FROM model ORDER BY id FORMAT TSKV"));
    } finally {
      db.close();
    }
  }

  private static List<Type> scalars(Random shape) {
    List<Type> types = new ArrayList<>();
    for (int bits = 8; bits <= 256; bits *= 2) {
      int width = bits;
      types.add(new Type("UInt" + bits, random -> number(unsigned(width, random))));
      types.add(
          new Type(
              "Int" + bits,
              random -> number(unsigned(width, random).subtract(BigInteger.TWO.pow(width - 1)))));
    }
    for (int precision : List.of(9, 10, 18, 19, 38, 39, 76)) {
      int scale = shape.nextInt(precision + 1);
      types.add(
          new Type(
              "Decimal(" + precision + ", " + scale + ")",
              random -> {
                BigInteger digits = new BigInteger(260, random).mod(BigInteger.TEN.pow(precision));
                BigDecimal number =
                    new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
                return new Sample(number, number.toPlainString());
              }));
    }
    int digits = shape.nextInt(10);
    types.addAll(
        List.of(
            new Type("Float32", random -> number((random.nextInt(1 << 20) - (1 << 19)) / 64f)),
            new Type("Float64", random -> number(random.nextInt() / 1024d)),
            new Type("Bool", random -> number(random.nextBoolean())),
            new Type("String", random -> Sample.ofText(text(random, random.nextInt(200)))),
            new Type("FixedString(12)", random -> Sample.ofText(text(random, random.nextInt(4)))),
            new Type(
                "UUID", random -> Sample.ofText(new UUID(random.nextLong(), random.nextLong()))),
            new Type(
                "Enum8('a' = -128, 'b' = 127)",
                random -> Sample.ofText(random.nextBoolean() ? "a" : "b")),
            new Type(
                "Enum16('a' = -32768, 'b' = 32767)",
                random -> Sample.ofText(random.nextBoolean() ? "a" : "b")),
            new Type("Date", random -> Sample.ofText(LocalDate.ofEpochDay(random.nextInt(65_536)))),
            new Type(
                "Date32",
                random ->
                    Sample.ofText(LocalDate.of(1900, 1, 1).plusDays(random.nextInt(146_097)))),
            new Type(
                "DateTime('UTC')",
                random ->
                    Sample.ofText(
                        TIME.format(Instant.ofEpochSecond(random.nextLong(1L << 32)))
                            .substring(0, 19))),
            new Type(
                "DateTime64(" + digits + ", 'Asia/Tokyo')",
                random ->
                    Sample.ofText(
                        TIME.format(
                            Instant.ofEpochSecond(
                                random.nextLong(-500_000_000L, 9_000_000_000L),
                                random.nextInt(1_000_000_000))))),
            new Type(
                "IPv4",
                random ->
                    Sample.ofText(
                        random.ints(4, 0, 256).mapToObj(Integer::toString).collect(joining(".")))),
            new Type(
                "IPv6",
                random ->
                    Sample.ofText(
                        random
                            .ints(8, 0, 65_536)
                            .mapToObj(Integer::toHexString)
                            .collect(joining(":"))))));
    return types;
  }

  private static Type wrapped(Type inner, Random shape) {
    Type nullable =
        new Type(
            "Nullable(" + inner.name + ")",
            random ->
                random.nextInt(3) == 0 ? new Sample(null, "NULL") : inner.samples.apply(random));
    Type element = shape.nextBoolean() ? inner : nullable;
    return switch (shape.nextInt(5)) {
      case 0 -> nullable;
      case 1 -> new Type("SimpleAggregateFunction(anyLast, " + element.name + ")", element.samples);
      case 2 ->
          new Type(
              "Array(" + element.name + ")",
              random -> {
                List<Sample> samples =
                    IntStream.range(0, random.nextInt(4))
                        .mapToObj(i -> element.samples.apply(random))
                        .toList();
                return new Sample(
                    samples.stream().map(Sample::value).toList(),
                    samples.stream().map(Sample::sql).collect(joining(",", "[", "]")));
              });
      case 3 -> holding("Map(LowCardinality(String), " + element.name + ")", element, "{'k':%s}");
      default -> holding("Tuple(k " + element.name + ", z Int8)", element, "(%s,0)");
    };
  }

  private static Type holding(String name, Type element, String sql) {
    return new Type(
        name,
        random -> {
          Sample sample = element.samples.apply(random);
          return new Sample(Collections.singletonMap("k", sample.value), sql.formatted(sample.sql));
        });
  }

  /** Often one of the two ends of the range. */
  private static BigInteger unsigned(int bits, Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> BigInteger.ZERO;
      case 1 -> BigInteger.TWO.pow(bits).subtract(BigInteger.ONE);
      default -> new BigInteger(bits, random);
    };
  }

  private static Sample number(Object value) {
    return new Sample(value, value.toString());
  }

  private static String text(Random random, int length) {
    int[] alphabet = "a '\"\\\t\0?é€😀".codePoints().toArray();
    return new String(
        random.ints(length, 0, alphabet.length).map(i -> alphabet[i]).toArray(), 0, length);
  }
}

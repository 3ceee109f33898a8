package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;

/** Kafka's JsonConverter is the reference, on data that meets none of its warts. */
class JsonDifferentialTest {
  @Provide
  Arbitrary<SchemaAndValue> data() {
    return RandomData.any();
  }

  @Property(seed = "1", tries = 600)
  void bytesAreTheSame(
      @ForAll("data") SchemaAndValue data, @ForAll boolean enveloped, @ForAll boolean numeric) {
    String[] options = options(enveloped, numeric);

    assertThat(writeJson(json(options), data.schema(), data.value()))
        .isEqualTo(writeJson(kafkas(options), data.schema(), data.value()));
  }

  @Property(seed = "2", tries = 600)
  void envelopeReadsTheSame(@ForAll("data") SchemaAndValue data, @ForAll boolean numeric) {
    String[] options = options(true, numeric);
    String message = writeJson(kafkas(options), data.schema(), data.value());

    SchemaAndValue read = readJson(json(options), message);

    assertThat(read.schema()).isEqualTo(readJson(kafkas(options), message).schema());
    assertThat(plain(read))
        .isEqualTo(plain(readJson(kafkas(options), message)))
        .isEqualTo(plain(data));
  }

  @Property(seed = "3", tries = 400)
  void schemalessReadsTheSame(@ForAll("data") SchemaAndValue data) {
    String[] options = options(false, false);
    String message = writeJson(kafkas(options), data.schema(), data.value());

    // Kafka's converter drops the sign of a zero.
    Assume.that(!message.contains("-0.0"));

    assertThat(readJson(json(options), message)).isEqualTo(readJson(kafkas(options), message));
  }

  @Example
  void everyPartOfASchemaIsWrittenAndReadTheSame() {
    Struct row =
        struct(
            "shop.Order",
            "a",
            SchemaBuilder.int32().name("n").version(2).doc("d").parameter("p", "q").defaultValue(5),
            1,
            "b",
            Decimal.builder(2).optional().defaultValue(new BigDecimal("1.00")),
            null,
            "c",
            SchemaBuilder.array(Schema.STRING_SCHEMA).defaultValue(List.of("x")),
            List.of());
    String[] options = options(true, false);

    String message = writeJson(json(options), row.schema(), row);

    assertThat(message).isEqualTo(writeJson(kafkas(options), row.schema(), row));
    assertThat(readJson(json(options), message)).isEqualTo(new SchemaAndValue(row.schema(), row));
  }

  private static String[] options(boolean enveloped, boolean numeric) {
    return new String[] {
      "schemas.enable=" + enveloped,
      "decimal.format=" + (numeric ? "NUMERIC" : "BASE64"),
      "replace.null.with.default=false"
    };
  }

  private static Converter kafkas(String... options) {
    return configured(new JsonConverter(), false, options);
  }

  @Property(seed = "7", tries = 300)
  void doublesOfFewDecimalsHaveTheSameText(@ForAll Random random) {
    List<Double> numbers =
        Stream.generate(
                () ->
                    random.nextLong()
                        % (long) Math.pow(10, random.nextInt(1, 16))
                        / Math.pow(10, random.nextInt(9)))
            .limit(200)
            .toList();
    String[] options = options(false, false);

    assertThat(writeJson(json(options), null, numbers))
        .isEqualTo(writeJson(kafkas(options), null, numbers));
  }
}

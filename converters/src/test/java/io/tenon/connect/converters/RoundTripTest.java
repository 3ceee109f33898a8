package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.topic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;

/** Any data comes back as it went, and a damaged message is read or is a bad record. */
class RoundTripTest {
  private static final int MUTATIONS = 40;

  private final String topic = topic();
  private final Converter avro = registered();

  @Provide
  Arbitrary<SchemaAndValue> data() {
    return RandomData.any();
  }

  @Property(seed = "4", tries = 250)
  void avroKeepsDataAndAgreesWithAvrosOwnReader(
      @ForAll("data") SchemaAndValue data, @ForAll Random random) throws IOException {
    String own = topic();
    Struct row = struct("Row", "v", data.schema(), data.value());

    byte[] message = avro.fromConnectData(own, row.schema(), row);

    SchemaAndValue read = avro.toConnectData(own, message);
    assertThat(read.schema().fields()).isEqualTo(row.schema().fields());
    assertThat(plain(read)).isEqualTo(plain(row));
    assertThat(throughAvrosOwn(registry().latest(own + "-value"), message)).isEqualTo(plain(row));
    mutate(avro, own, message, 5, random);
  }

  @Property(seed = "5", tries = 400)
  void envelopeKeepsData(@ForAll("data") SchemaAndValue data, @ForAll Random random) {
    Converter converter = json("schemas.enable=true");

    byte[] message = converter.fromConnectData(topic, data.schema(), data.value());

    assertThat(plain(converter.toConnectData(topic, message))).isEqualTo(plain(data));
    mutate(converter, topic, message, 0, random);
    mutate(json(), topic, message, 0, random);
  }

  @Property(seed = "6", tries = 400)
  void declaredJsonSurvivesDamage(@ForAll Random random) {
    Converter converter =
        json(
            "schema=a INT, b DECIMAL(6,2), c TIMESTAMP, d DATE, e TIME, f BYTES, g"
                + " MAP<INT,ARRAY<DOUBLE>>, h STRUCT<i BOOLEAN, j STRING>");
    String message =
        """
        {"a":"12","b":1.5e1,"c":"2024-02-29T10:00:00.5+01:00","d":19000,"e":"10:00:01","f":"AP8=","g":{"1":[0.0,1e10]},"h":{"I":true,"j":[1]}}\
        """;

    mutate(converter, topic, message.getBytes(UTF_8), 0, random);
  }

  /** Avro's own reader takes the message apart, and its own writer puts it together for ours. */
  private Object throughAvrosOwn(String schema, byte[] message) throws IOException {
    org.apache.avro.Schema parsed = new org.apache.avro.Schema.Parser().parse(schema);
    Object datum =
        new GenericDatumReader<>(parsed)
            .read(null, DecoderFactory.get().binaryDecoder(message, 5, message.length - 5, null));
    ByteArrayOutputStream again = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().blockingBinaryEncoder(again, null);
    new GenericDatumWriter<>(parsed).write(datum, out);
    out.flush();
    return plain(avro("avro.schema=" + schema).toConnectData(topic, again.toByteArray()));
  }

  private static void mutate(
      Converter converter, String topic, byte[] message, int from, Random random) {
    for (int i = 0; i < MUTATIONS && message.length > from; i++) {
      int at = random.nextInt(from, message.length);
      byte[] damaged = Arrays.copyOf(message, i % 8 == 0 ? at + 1 : message.length);
      damaged[at] = i % 2 == 0 ? (byte) random.nextInt() : message[random.nextInt(message.length)];
      try {
        SchemaAndValue read = converter.toConnectData(topic, damaged);
        if (read.schema() != null && read.value() != null) {
          assertThatCode(() -> ConnectSchema.validateValue(read.schema(), read.value()))
              .doesNotThrowAnyException();
        }
      } catch (DataException refusal) {
        assertThat(refusal).hasMessageStartingWith("Reading a value of " + topic);
      }
    }
  }
}

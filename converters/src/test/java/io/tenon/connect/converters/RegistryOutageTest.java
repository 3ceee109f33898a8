package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.storage.Converter;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No trouble with the registry is a record's fault. */
class RegistryOutageTest {
  private static final String IMPATIENT = "retry.timeout.ms=150";

  private final String topic = topic();
  private final byte[] message = framed(registry().register(topic + "-value", "\"int\""), "02");
  private final RegistryGateway gateway = new RegistryGateway(registry());

  @AfterEach
  void closeGateway() {
    gateway.close();
  }

  @Test
  void recordWaitsUntilTheRegistryIsBack() {
    gateway.stopListening();
    List<Duration> backoffs = new ArrayList<>();
    Clock clock =
        new Clock() {
          @Override
          public long nanoTime() {
            return backoffs.stream().mapToLong(Duration::toNanos).sum();
          }

          @Override
          public long millis() {
            return nanoTime() / 1_000_000;
          }

          @Override
          public void sleep(Duration time) {
            backoffs.add(time);
            if (backoffs.size() == 3) {
              gateway.listen();
            }
          }
        };
    Converter converter =
        configured(new AvroFormatConverter(clock), false, "schema.registry.url=" + gateway.url());

    assertThat(read(converter)).isEqualTo(1);
    assertThat(backoffs).hasSize(3).isSorted();
  }

  @Test
  void lastingOutageFailsTheTaskAndNamesTheAddressAlone() {
    gateway.stopListening();
    String url = "schema.registry.url=" + gateway.url().replace("//", "//ann:s3cret@");

    for (Runnable conversion :
        List.<Runnable>of(
            () -> read(avro(url, IMPATIENT)),
            () -> avro(url, IMPATIENT).fromConnectData(topic, Schema.INT32_SCHEMA, 1),
            () -> json(url, IMPATIENT).fromConnectData(topic, Schema.INT32_SCHEMA, 1))) {
      assertFatal(conversion, gateway.url(), "retry.timeout.ms=150")
          .satisfies(
              failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain("s3cret"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 429, 500, 502, 503, 504})
  void passingErrorIsRetried(int status) {
    gateway.answer(
        request ->
            gateway.requests().size() < 3 ? new RegistryGateway.Reply(status, "<html>") : null);

    assertThat(read(converter("retry.backoff.ms=1"))).isEqualTo(1);
  }

  @Test
  void silentRegistryIsGivenUpOnAndAskedAgain() {
    gateway.answer(
        request -> {
          Await.pause(Duration.ofSeconds(gateway.requests().size() == 1 ? 60 : 0));
          return null;
        });

    assertThat(
            CompletableFuture.supplyAsync(
                () -> read(converter("http.connect.timeout.ms=300", "http.read.timeout.ms=300"))))
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "200, <html>, schema.registry.url",
    "404, <html>, schema.registry.url",
    "302, '', schema.registry.url",
    "401, '', login",
    "403, {}, login"
  })
  void answerThatIsNoRegistrysFailsTheTask(int status, String body, String advice) {
    gateway.answer(request -> new RegistryGateway.Reply(status, body));

    assertFatal(() -> read(converter()), "HTTP " + status, advice);
  }

  @Test
  void wrongPathIsNoUnknownId() {
    Converter converter =
        avro("schema.registry.url=" + registry().url().replace("/apis/ccompat/v6", ""));

    assertFatal(() -> read(converter), "schema.registry.url");
    assertFatal(
        () -> converter.toConnectData(topic, bytes("01".repeat(18))), "schema.registry.url");
  }

  @Test
  void endlessAnswerIsRefused() {
    gateway.answer(request -> new RegistryGateway.Reply(200, " ".repeat(9 << 20)));

    assertFatal(() -> read(converter()), "more than");
  }

  @Test
  void nextUrlIsTriedAndKept() {
    gateway.answer(request -> new RegistryGateway.Reply(503, ""));

    assertThat(
            read(
                avro(
                    "schema.registry.url= " + gateway.url() + " , " + registry().url() + "/ ,",
                    "retry.timeout.ms=0")))
        .isEqualTo(1);
    assertThat(gateway.requests()).hasSize(1);
  }

  @Test
  void nodeThatLagsDoesNotDecide() {
    gateway.answer(request -> new RegistryGateway.Reply(404, "{\"error_code\":40403}"));

    assertThat(read(avro("schema.registry.url=" + gateway.url() + "," + registry().url())))
        .isEqualTo(1);
  }

  @Test
  void knownSchemasNeedNoRegistry() {
    Converter converter = converter(IMPATIENT);
    read(converter);
    converter.fromConnectData(topic, SchemaBuilder.int32().build(), 1);

    gateway.stopListening();

    assertThat(read(converter)).isEqualTo(1);
    assertThat(converter.fromConnectData(topic, SchemaBuilder.int32().build(), 1))
        .isEqualTo(message);
  }

  @Test
  void cacheIsBounded() {
    Converter converter = converter(IMPATIENT, "schemas.cache.size=1");
    read(converter);
    converter.toConnectData(topic, framed(registry().register(topic + "-value", "\"long\""), "02"));

    gateway.stopListening();

    assertFatal(() -> read(converter), "cannot be reached");
  }

  private Converter converter(String... options) {
    return avro(
        Stream.concat(Stream.of("schema.registry.url=" + gateway.url()), Stream.of(options))
            .toArray(String[]::new));
  }

  private Object read(Converter converter) {
    return converter.toConnectData(topic, message).value();
  }

  @Test
  void idIsNotUnknownWhileANodeIsAway() {
    try (RegistryGateway lagging = new RegistryGateway(registry())) {
      lagging.answer(request -> new RegistryGateway.Reply(404, "{\"error_code\":40403}"));
      gateway.stopListening();

      assertFatal(
          () -> read(avro("schema.registry.url=" + gateway.url() + "," + lagging.url(), IMPATIENT)),
          "cannot be reached");
    }
  }
}

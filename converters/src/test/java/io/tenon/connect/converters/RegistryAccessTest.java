package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import io.tenon.connect.localstack.process.Certificate;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins and TLS, at a gateway before the real registry. */
class RegistryAccessTest {
  private static final String PASSWORD = Certificate.PASSWORD;

  @TempDir private static Path folder;

  private final String topic = topic();

  @BeforeAll
  static void makeKeys() {
    for (String name : List.of("ip:127.0.0.1", "dns:elsewhere.invalid")) {
      Certificate.create(Path.of(store(name.split(":")[0])), name);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ann:p%40ss@ | basic.auth.credentials.source=URL             | Basic YW5uOnBAc3M=
          ''          | basic.auth.user.info=ann:p@ss                 | Basic YW5uOnBAc3M=
          ''          | schema.registry.basic.auth.user.info=ann:p@ss | Basic YW5uOnBAc3M=
          ''          | bearer.auth.token=t0ken                       | Bearer t0ken
          """)
  void loginIsSent(String inUrl, String option, String authorization) {
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request ->
              request.header("Authorization").equals(authorization)
                  ? null
                  : new RegistryGateway.Reply(401, ""));

      assertThat(roundTrip(gateway.url().replace("//", "//" + inUrl), option)).isEqualTo(1);
      assertFatal(() -> roundTrip(gateway.url(), "basic.auth.user.info=ann:wr0ng"), "HTTP 401")
          .hasMessageNotContaining("wr0ng");
    }
  }

  @Test
  void issuedTokenIsKeptUntilItIsRefused() {
    AtomicInteger issued = new AtomicInteger();
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request -> {
            if (request.path().equals("/token")) {
              return new RegistryGateway.Reply(
                  200,
                  "{\"expires_in\":600,\"access_token\":\"t" + issued.incrementAndGet() + "\"}");
            }
            return request.header("Authorization").equals("Bearer t2")
                ? null
                : new RegistryGateway.Reply(401, "");
          });

      assertThat(
              roundTrip(
                  gateway.url(),
                  "bearer.auth.credentials.source=OAUTHBEARER",
                  "bearer.auth.issuer.endpoint.url=" + gateway.url() + "/token",
                  "bearer.auth.client.id=ann",
                  "bearer.auth.client.secret=p@ss",
                  "bearer.auth.scope=a b",
                  "bearer.auth.logical.cluster=lsrc-1",
                  "bearer.auth.identity.pool.id=pool-1",
                  "request.header.X-Team=data"))
          .isEqualTo(1);

      assertThat(issued).hasValue(2);
      RegistryGateway.Request forToken = gateway.requests().get(0);
      assertThat(forToken.header("Authorization")).isEqualTo("Basic YW5uOnBAc3M=");
      assertThat(forToken.body()).isEqualTo("grant_type=client_credentials&scope=a+b");
      assertThat(
              Stream.of("target-sr-cluster", "Confluent-Identity-Pool-Id", "X-Team")
                  .map(gateway.requests().get(1)::header))
          .containsExactly("lsrc-1", "pool-1", "data");
    }
  }

  @Test
  void issuedTokenIsRenewedAfterFourFifthsOfItsLifetime() {
    ManualClock clock = new ManualClock(Instant.EPOCH);
    AtomicInteger issued = new AtomicInteger();
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request ->
              request.path().equals("/token")
                  ? new RegistryGateway.Reply(
                      200,
                      "{\"expires_in\":600,\"access_token\":\"t" + issued.incrementAndGet() + "\"}")
                  : null);
      Converter converter =
          configured(
              new AvroFormatConverter(clock),
              false,
              "schema.registry.url=" + gateway.url(),
              "bearer.auth.credentials.source=OAUTHBEARER",
              "bearer.auth.issuer.endpoint.url=" + gateway.url() + "/token",
              "bearer.auth.client.id=ann",
              "bearer.auth.client.secret=p@ss");

      // Each new topic makes the converter register a schema, and so send a token.
      for (int seconds : List.of(0, 479, 1)) {
        clock.advance(Duration.ofSeconds(seconds));
        converter.fromConnectData(topic(), Schema.INT32_SCHEMA, 1);
      }

      assertThat(gateway.requests())
          .filteredOn(request -> !request.path().equals("/token"))
          .extracting(request -> request.header("Authorization"))
          .containsExactly("Bearer t1", "Bearer t1", "Bearer t2");
    }
  }

  @Test
  void readerThatMayNotSeeSubjectsStillReads() {
    byte[] message = framed(registry().register(topic + "-value", "\"int\""), "02");
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request ->
              request.path().startsWith("/subjects") ? new RegistryGateway.Reply(403, "") : null);

      assertThat(avro("schema.registry.url=" + gateway.url()).toConnectData(topic, message).value())
          .isEqualTo(1);
    }
  }

  @Test
  void proxyIsUsed() {
    try (RegistryGateway proxy = new RegistryGateway(registry())) {
      assertThat(
              roundTrip(
                  registry().url(),
                  "proxy.host=127.0.0.1",
                  "proxy.port=" + URI.create(proxy.url()).getPort()))
          .isEqualTo(1);
      assertThat(proxy.requests()).isNotEmpty();
    }
  }

  @Test
  void certificateMustBeTrustedAndTheHostsOwn() throws Exception {
    try (RegistryGateway right = secure("ip", false);
        RegistryGateway misnamed = secure("dns", false)) {
      assertThat(roundTrip(right.url(), stores("ip", "truststore"))).isEqualTo(1);
      assertFatal(
          () -> roundTrip(right.url()), "certificate", "schema.registry.ssl.truststore.location");
      assertFatal(() -> roundTrip(misnamed.url(), stores("dns", "truststore")), "certificate");
      assertFatal(
          () -> roundTrip(right.url(), stores("missing", "truststore")), "schema.registry.ssl.*");
    }
  }

  @Test
  void clientShowsItsOwnCertificate() throws Exception {
    try (RegistryGateway gateway = secure("ip", true)) {
      assertThat(roundTrip(gateway.url(), stores("ip", "truststore", "keystore"))).isEqualTo(1);
      assertFatal(() -> roundTrip(gateway.url(), stores("ip", "truststore")), gateway.url());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              schema.registry.url=ann:s3cret@registry:8081           | expected a URL
              schema.registry.url=https://ann:12/s3cret@registry     | percent-encoded
          basic.auth.credentials.source=USER_INFO                | basic.auth.user.info
              basic.auth.credentials.source=SASL_INHERIT             | use one of
              bearer.auth.credentials.source=OAUTHBEARER             | bearer.auth.issuer.endpoint.url
              value.subject.name.strategy=AssociatedNameStrategy     | TopicNameStrategy
              use.latest.with.metadata=a=b                           | use.schema.id
              schema.registry.ssl.endpoint.identification.algorithm= | only https
          """)
  void optionThatCannotBeHonouredIsRefusedByName(String option, String problem) {
    assertThatThrownBy(() -> registered(option))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(problem)
        .hasMessageNotContaining("s3cret");
  }

  private Object roundTrip(String url, String... options) {
    Converter converter =
        avro(
            Stream.concat(
                    Stream.of("schema.registry.url=" + url, "retry.timeout.ms=0"),
                    Stream.of(options))
                .toArray(String[]::new));
    return converter
        .toConnectData(topic, converter.fromConnectData(topic, Schema.INT32_SCHEMA, 1))
        .value();
  }

  private static String[] stores(String name, String... kinds) {
    return Stream.of(kinds)
        .map(kind -> "schema.registry.ssl." + kind)
        .flatMap(
            option ->
                Stream.of(
                    option + ".location=" + store(name),
                    option + ".password=" + PASSWORD,
                    option + ".type=PKCS12"))
        .toArray(String[]::new);
  }

  private static String store(String name) {
    return folder.resolve(name + ".p12").toString();
  }

  private static RegistryGateway secure(String name, boolean needsClient) throws Exception {
    KeyStore keys = KeyStore.getInstance(new File(store(name)), PASSWORD.toCharArray());
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(keys, PASSWORD.toCharArray());
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    return new RegistryGateway(
        registry(),
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = context.getDefaultSSLParameters();
            parameters.setNeedClientAuth(needsClient);
            connection.setSSLParameters(parameters);
          }
        });
  }
}

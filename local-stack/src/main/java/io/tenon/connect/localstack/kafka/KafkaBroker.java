package io.tenon.connect.localstack.kafka;

import io.tenon.connect.localstack.process.Certificate;
import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Folders;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** A one-node KRaft cluster. */
public final class KafkaBroker extends ServerProcess {
  public static final String PASSWORD = "broker-secret";

  private static final String LOGIN_MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule";

  private static final String SCRAM_MODULE =
      "org.apache.kafka.common.security.scram.ScramLoginModule";

  /** Kafka's own unsigned tokens, which need no identity provider. */
  private static final String OAUTH_LOGIN =
      "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required"
          + " unsecuredLoginStringClaim_sub=\"tenon\";";

  private final int port = Loopback.freePort();
  private final int saslPort = Loopback.freePort();
  private final Path jars;
  private final Path settings;
  private final Certificate certificate;

  public KafkaBroker(Path folder, String version, Map<String, String> moreSettings) {
    super(folder);
    jars = Downloads.jars("broker", version);
    certificate = Certificate.create(folder.resolve("broker.p12"), "ip:" + Loopback.HOST);
    String controller = Loopback.HOST + ":" + Loopback.freePort();
    Map<String, String> config = new HashMap<>();
    config.put("process.roles", "broker,controller");
    config.put("node.id", "1");
    config.put(
        "listeners",
        "PLAINTEXT://"
            + address()
            + ",SASL_SSL://"
            + saslAddress()
            + ",CONTROLLER://"
            + controller);
    config.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT");
    config.put("ssl.keystore.location", certificate.store().toString());
    config.put("ssl.keystore.password", Certificate.PASSWORD);
    config.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,OAUTHBEARER");
    config.put(
        "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config", SCRAM_MODULE + " required;");
    config.put("listener.name.sasl_ssl.oauthbearer.sasl.jaas.config", OAUTH_LOGIN);
    config.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        LOGIN_MODULE + " required user_tenon=\"" + PASSWORD + "\";");
    config.put("controller.listener.names", "CONTROLLER");
    config.put("controller.quorum.voters", "1@" + controller);
    config.put("log.dirs", folder.resolve("data").toString());
    config.put("offsets.topic.num.partitions", "1");
    config.put("offsets.topic.replication.factor", "1");
    config.put("transaction.state.log.num.partitions", "1");
    config.put("transaction.state.log.replication.factor", "1");
    config.put("transaction.state.log.min.isr", "1");
    config.put("group.initial.rebalance.delay.ms", "0");
    config.put("group.min.session.timeout.ms", "1000");
    // A killed broker can register again only when its old session has ended.
    config.put("broker.heartbeat.interval.ms", "500");
    config.put("broker.session.timeout.ms", "4000");
    config.putAll(moreSettings);
    settings = Folders.writeProperties(folder.resolve("server.properties"), config);
    String cluster = Uuid.randomUuid().toString();
    Commands.run(
        folder,
        java(
            "kafka.tools.StorageTool",
            "format",
            "-t",
            cluster,
            "-c",
            settings.toString(),
            "--add-scram",
            "SCRAM-SHA-256=[name=tenon,password=" + PASSWORD + "]"));
  }

  /** The value for {@code bootstrap.servers}. */
  public String address() {
    return Loopback.HOST + ":" + port;
  }

  /** The address of the SASL_SSL listener. */
  public String saslAddress() {
    return Loopback.HOST + ":" + saslPort;
  }

  /** A client's settings for {@link #saslAddress}. */
  public Map<String, String> login(String password) {
    return Map.of(
        "security.protocol",
        "SASL_SSL",
        "ssl.truststore.location",
        certificate.store().toString(),
        "ssl.truststore.password",
        Certificate.PASSWORD,
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        LOGIN_MODULE + " required username=\"tenon\" password=\"" + password + "\";");
  }

  /** A client's valid settings for {@code PLAIN}, {@code SCRAM-SHA-256} or {@code OAUTHBEARER}. */
  public Map<String, String> loginBy(String mechanism) {
    Map<String, String> settings = new HashMap<>(login(PASSWORD));
    settings.put("sasl.mechanism", mechanism);
    settings.computeIfPresent(
        "sasl.jaas.config",
        (name, plain) ->
            switch (mechanism) {
              case "SCRAM-SHA-256" -> plain.replace(LOGIN_MODULE, SCRAM_MODULE);
              case "OAUTHBEARER" -> OAUTH_LOGIN;
              default -> plain;
            });
    return settings;
  }

  /** Opens a client, which the caller closes. */
  public Topics topics() {
    return new Topics(address());
  }

  @Override
  protected List<String> command() {
    return java("kafka.Kafka", settings.toString());
  }

  @Override
  public boolean isReady() {
    return Loopback.isListening(port);
  }

  private List<String> java(String... mainAndArguments) {
    return Commands.java(
        List.of(
            "-Xmx768m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"),
        jars,
        mainAndArguments);
  }
}

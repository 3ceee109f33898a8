package io.tenon.connect.converters.registry;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * Shares one of the JDK's HTTP clients for each combination of TLS and proxy settings. Before Java
 * 21 a client cannot be closed, and its thread ends only when the client is garbage-collected.
 * Clients are therefore cached by weak references.
 */
final class HttpClients {
  static final String CONNECT_TIMEOUT = "http.connect.timeout.ms";
  private static final String PREFIX = "schema.registry.";
  private static final String PROXY_HOST = "proxy.host";
  private static final String PROXY_PORT = "proxy.port";
  private static final Map<List<Object>, WeakReference<HttpClient>> CLIENTS = new HashMap<>();

  private final Map<String, ?> tls;
  private final Duration connectTimeout;
  private final @Nullable InetSocketAddress proxy;

  HttpClients(AbstractConfig config) {
    Map<String, Object> given = new HashMap<>(config.originalsWithPrefix(PREFIX));
    given.keySet().removeIf(name -> !name.startsWith("ssl."));
    if (given.containsKey(SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG)
        && !"https"
            .equalsIgnoreCase(
                String.valueOf(
                    given.get(SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG)))) {
      throw new OptionException(
          PREFIX + SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG,
          "only https is supported; give the registry a certificate with its host's name");
    }
    new UnsupportedOptions()
        .refuse(
            PREFIX + SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG,
            "use a key store and a trust store")
        .enforce(config.originals());
    tls = given.isEmpty() ? Map.of() : new ConfigDef().withClientSslSupport().parse(given);
    connectTimeout = Duration.ofMillis(config.getInt(CONNECT_TIMEOUT));
    String host = config.getString(PROXY_HOST);
    if (!host.isEmpty() && config.getInt(PROXY_PORT) < 1) {
      throw new OptionException(PROXY_PORT, "it is needed with " + PROXY_HOST);
    }
    proxy =
        host.isEmpty() ? null : InetSocketAddress.createUnresolved(host, config.getInt(PROXY_PORT));
  }

  static void define(OptionGroup group) {
    for (String store : List.of("truststore", "keystore")) {
      String option = PREFIX + "ssl." + store;
      group
          .optional(
              option + ".location",
              ConfigDef.Type.STRING,
              null,
              store.equals("keystore")
                  ? "The file of the client's own key."
                  : "The file of the certificates to trust. Kafka's other `ssl.*` options work too,"
                      + " after `"
                      + PREFIX
                      + "`.")
          .optional(option + ".password", ConfigDef.Type.PASSWORD, null, "Its password.")
          .optional(option + ".type", ConfigDef.Type.STRING, "JKS", "`JKS`, `PKCS12` or `PEM`.");
    }
    group
        .optional(PROXY_HOST, ConfigDef.Type.STRING, "", "An HTTP proxy to the registry.")
        .optional(
            PROXY_PORT, ConfigDef.Type.INT, -1, ConfigDef.Range.between(-1, 65_535), "Its port.");
  }

  HttpClient open() {
    // The key includes the files' modification times, so that a renewed key store or trust store
    // gets a new client.
    List<Object> key =
        List.of(
            tls,
            connectTimeout,
            String.valueOf(proxy),
            modified(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG),
            modified(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG));
    synchronized (CLIENTS) {
      CLIENTS.values().removeIf(client -> client.refersTo(null));
      HttpClient client = CLIENTS.containsKey(key) ? CLIENTS.get(key).get() : null;
      if (client == null) {
        client = build();
        CLIENTS.put(key, new WeakReference<>(client));
      }
      return client;
    }
  }

  private long modified(String option) {
    return tls.get(option) instanceof String file ? new File(file).lastModified() : 0;
  }

  private HttpClient build() {
    HttpClient.Builder builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(connectTimeout);
    if (proxy != null) {
      builder.proxy(ProxySelector.of(proxy));
    }
    if (!tls.isEmpty()) {
      SSLParameters parameters = new SSLParameters();
      parameters.setProtocols(names(SslConfigs.SSL_ENABLED_PROTOCOLS_CONFIG));
      parameters.setCipherSuites(names(SslConfigs.SSL_CIPHER_SUITES_CONFIG));
      builder.sslContext(sslContext()).sslParameters(parameters);
    }
    return builder.build();
  }

  private String @Nullable [] names(String option) {
    return tls.get(option) instanceof List<?> names && !names.isEmpty()
        ? names.toArray(String[]::new)
        : null;
  }

  /**
   * Kafka's own factory reads the stores, so every format that Kafka's clients accept works here.
   */
  private SSLContext sslContext() {
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(tls);
      return factory.sslContext();
    } catch (KafkaException e) {
      throw new MisconfigurationException(
          "check the options " + PREFIX + "ssl.*: " + e.getMessage(), e);
    }
  }
}

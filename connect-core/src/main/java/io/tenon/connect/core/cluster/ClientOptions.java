package io.tenon.connect.core.cluster;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * The settings from which the clients of one Kafka cluster are created.
 *
 * @param serversOption the name of the option that lists the brokers
 * @param settings the consumer's settings, which may hold secrets
 */
public record ClientOptions(String serversOption, Map<String, Object> settings) {
  private static final AtomicInteger CLIENTS = new AtomicInteger();
  private static final int REQUEST_TIMEOUT_MS = 10_000;
  private static final int RECORDS_A_POLL = 1000;

  private static final UnsupportedOptions REFUSALS =
      new UnsupportedOptions()
          .refuse(
              ConsumerConfig.ISOLATION_LEVEL_CONFIG,
              "only committed records are read",
              "read_committed")
          .refuse(ConsumerConfig.GROUP_ID_CONFIG, "the consumer joins no group")
          .refuse(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "the consumer joins no group", "false")
          .refuse(
              ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
              "reading starts at the beginning and skips nothing",
              "earliest",
              "none")
          .refuse(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, "set the key's format")
          .refuse(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, "set the value's format");

  public static void define(OptionGroup group, String serversOption, String consumerPrefix) {
    group.required(
        serversOption,
        ConfigDef.Type.STRING,
        new ConfigDef.NonEmptyString(),
        "The brokers, since Connect tells a plugin nothing of its own. Any setting of a consumer,"
            + " such as those of SASL and TLS, goes after `"
            + consumerPrefix
            + "`.");
  }

  /** Throws {@link OptionException}. */
  public static ClientOptions of(
      AbstractConfig config, String serversOption, String consumerPrefix) {
    Map<String, Object> settings = new HashMap<>(config.originalsWithPrefix(consumerPrefix));
    for (OptionException refusal : REFUSALS.in(settings)) {
      throw refusal.under(consumerPrefix);
    }
    settings.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, config.getString(serversOption));
    for (ConfigValue value : ConsumerConfig.configDef().validate(texts(settings))) {
      if (settings.containsKey(value.name()) && !value.errorMessages().isEmpty()) {
        throw new OptionException(consumerPrefix + value.name(), value.errorMessages().get(0));
      }
    }
    return new ClientOptions(serversOption, settings);
  }

  public String servers() {
    return String.valueOf(settings.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG));
  }

  /** Returns these options with one setting added or replaced. */
  public ClientOptions with(String setting, Object value) {
    Map<String, Object> changed = new HashMap<>(settings);
    changed.put(setting, value);
    return new ClientOptions(serversOption, changed);
  }

  /**
   * A consumer that never resets its position on its own. It reads only committed records, unless
   * the settings are those of a worker's consumer that does not.
   */
  public KafkaConsumer<byte[], byte[]> consumer() {
    Map<String, Object> all = withClientId(settings);
    all.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, RECORDS_A_POLL);
    all.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return createClient(
        () -> new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
  }

  /**
   * A producer with the consumer's credentials, which retries each record for at least this long.
   */
  public KafkaProducer<byte[], byte[]> producer(long deliveryTimeoutMs) {
    return producer(deliveryTimeoutMs, Map.of());
  }

  /** The same with further settings, such as a transactional ID. */
  public KafkaProducer<byte[], byte[]> producer(long deliveryTimeoutMs, Map<String, Object> more) {
    Map<String, Object> all = common();
    all.putAll(more);
    int timeout =
        (int) Math.min(Integer.MAX_VALUE, Math.max(2L * REQUEST_TIMEOUT_MS, deliveryTimeoutMs));
    all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MS);
    all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeout);
    all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout);
    // The broker's size limit should decide, and the broker measures a record after compression.
    all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 16 << 20);
    all.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    return createClient(
        () -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
  }

  public Admin admin() {
    Map<String, Object> all = common();
    all.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MS / 2);
    all.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MS / 2);
    return createClient(() -> Admin.create(all));
  }

  @Override
  public String toString() {
    return servers();
  }

  /**
   * The settings without those that only a consumer has. Names that Kafka does not know are kept,
   * since a login module may read them.
   */
  private Map<String, Object> common() {
    Map<String, Object> all = withClientId(settings);
    all.keySet()
        .removeIf(
            name ->
                ConsumerConfig.configNames().contains(name)
                    && !AdminClientConfig.configNames().contains(name));
    return all;
  }

  private static Map<String, Object> withClientId(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put(
        ConsumerConfig.CLIENT_ID_CONFIG,
        settings.getOrDefault(ConsumerConfig.CLIENT_ID_CONFIG, "tenon")
            + "-"
            + CLIENTS.incrementAndGet());
    return all;
  }

  private static Map<String, String> texts(Map<String, Object> settings) {
    Map<String, String> texts = new HashMap<>();
    settings.forEach((name, value) -> texts.put(name, String.valueOf(value)));
    return texts;
  }

  /**
   * Creates a client under this plugin's class loader. A client loads its login modules through the
   * thread's context class loader, which in a transform may belong to another plugin.
   */
  private <T> T createClient(Supplier<T> client) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ClientOptions.class.getClassLoader());
    try {
      return client.get();
    } catch (KafkaException e) {
      throw classify(e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /**
   * A host name that does not resolve gives a ConfigException, which counts as an outage because it
   * may be temporary. An error about a JAAS line quotes parts of that line, which may be secret, so
   * its message and cause are dropped.
   */
  private ConnectException classify(KafkaException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String problem = "cannot make a client for " + servers() + ": ";
    if (root instanceof ConfigException) {
      return new OutageException(problem + root.getMessage(), failure);
    }
    return root instanceof IllegalArgumentException
        ? new MisconfigurationException(
            problem
                + "the consumer's sasl.jaas.config is missing or malformed, or another of its"
                + " security settings is")
        : new MisconfigurationException(
            problem + root + "; check the consumer's security settings", failure);
  }
}

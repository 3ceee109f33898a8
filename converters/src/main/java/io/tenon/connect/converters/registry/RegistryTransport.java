package io.tenon.connect.converters.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * Sends a request to a registry, fails over between its URLs, and retries while all of them are
 * down.
 */
final class RegistryTransport {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final String LEAST_RETRIES = "max.retries";
  private static final String FIRST_PAUSE = "retries.wait.ms";
  private static final String LONGEST_PAUSE = "retries.max.wait.ms";

  /** This counter covers the whole worker, because a converter does not know its task. */
  private static final LongAdder RETRIES = publishRetries();

  private final List<Endpoint> endpoints;
  private final HttpRequester http;
  private final RegistryCredentials credentials;
  private final Retrier.Policy policy;
  private final Clock clock;
  private int preferred;

  RegistryTransport(List<Endpoint> endpoints, AbstractConfig config, Clock clock) {
    this.endpoints = endpoints;
    this.clock = clock;
    http = new HttpRequester(config);
    credentials = new RegistryCredentials(config, http, clock);
    Retrier.Policy usual = Retrier.Policy.of(config);
    policy =
        new Retrier.Policy(
            usual.timeoutMs(),
            requireNonNullElse(config.getLong(FIRST_PAUSE), usual.backoffMs()),
            requireNonNullElse(config.getLong(LONGEST_PAUSE), usual.maxBackoffMs()),
            config.getInt(LEAST_RETRIES));
  }

  static void define(OptionGroup group) {
    Retrier.Policy.define(group, Duration.ofMinutes(2));
    ConfigDef.Validator positive = OptionGroup.positive();
    group
        .optional(
            LEAST_RETRIES,
            ConfigDef.Type.INT,
            0,
            ConfigDef.Range.atLeast(0),
            "Retries that are made even when `retry.timeout.ms` has passed.")
        .optional(
            FIRST_PAUSE,
            ConfigDef.Type.LONG,
            null,
            positive,
            "Confluent's name for `retry.backoff.ms`.")
        .optional(
            LONGEST_PAUSE,
            ConfigDef.Type.LONG,
            null,
            positive,
            "What the pause doubles up to, in place of 5 seconds.")
        .optional(
            HttpClients.CONNECT_TIMEOUT,
            ConfigDef.Type.INT,
            10_000,
            positive,
            "How long a connection may take to open.")
        .optional(
            HttpRequester.READ_TIMEOUT,
            ConfigDef.Type.INT,
            20_000,
            positive,
            "How much longer than that a whole answer may take.");
  }

  /**
   * Sends a POST if there is a body, and otherwise a GET. The response may have any status except a
   * retriable one.
   */
  HttpRequester.Response call(String path, @Nullable JsonNode body) {
    return new Retrier(policy, clock, RETRIES::increment).call(() -> callEach(path, body, false));
  }

  /**
   * Sends a GET whose "not found" would make a bad record. That result counts only if every node
   * gives it, so an unreachable node makes it an outage.
   */
  HttpRequester.Response fetchFromAny(String path) {
    return new Retrier(policy, clock, RETRIES::increment).call(() -> callEach(path, null, true));
  }

  @Override
  public String toString() {
    return "the schema registry at " + endpoints.get(preferred);
  }

  private static LongAdder publishRetries() {
    MetricGroup bean = new MetricGroup();
    LongAdder retries = bean.counter("retries", "Tries that met an outage");
    bean.publish("registry");
    return retries;
  }

  /**
   * Tries each node in turn. One node may lag behind another, so "not found" is returned only if no
   * node that responds has the resource.
   */
  private HttpRequester.Response callEach(String path, @Nullable JsonNode body, boolean unanimous) {
    List<String> outages = new ArrayList<>();
    HttpRequester.Response missing = null;
    int first = preferred;
    for (int i = 0; i < endpoints.size(); i++) {
      int index = (first + i) % endpoints.size();
      try {
        HttpRequester.Response response = callOne(endpoints.get(index), path, body);
        if (response.status() == 401 && credentials.invalidateToken()) {
          response = callOne(endpoints.get(index), path, body);
        }
        preferred = index;
        if (!response.isNotFound()) {
          return response;
        }
        missing = response;
      } catch (OutageException e) {
        outages.add(e.getMessage());
      }
    }
    if (missing == null || (unanimous && !outages.isEmpty())) {
      throw new OutageException(String.join("; ", outages), null);
    }
    return missing;
  }

  private HttpRequester.Response callOne(Endpoint endpoint, String path, @Nullable JsonNode body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(endpoint.resolve(path))
            .header("Accept", MEDIA_TYPE + ", application/json");
    if (body != null) {
      request
          .header("Content-Type", MEDIA_TYPE)
          .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
    }
    credentials.addTo(request, endpoint);
    return http.send(request.build(), "the schema registry at " + endpoint);
  }
}

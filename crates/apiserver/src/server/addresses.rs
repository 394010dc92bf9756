//! Allocates the cluster IPs and node ports of Services.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use setpoint_api::kinds::SERVICE;
use setpoint_api::rng::KeyedRng;
use setpoint_api::store::Store;
use setpoint_api::{FieldError, FieldErrorOrigin, FieldErrorType, Key, Object, Value, list};

const SERVICE_NETWORK: u32 = Ipv4Addr::new(10, 96, 0, 0).to_bits();

/// Kubernetes reserves the low end of each range for values that users choose themselves.
const DYNAMIC_HOSTS: RangeInclusive<i64> = 257..=65_534;
const DYNAMIC_NODE_PORTS: RangeInclusive<i64> = 30_086..=32_767;
const NODE_PORTS: RangeInclusive<i64> = 30_000..=32_767;

/// Allocates the addresses that `service` lacks, and checks that those it chose are free.
pub fn allocate(service: &mut Value, store: &Store, rng: KeyedRng) -> Result<(), FieldError> {
    let key = Key::of(service);
    let others: Vec<&Object> = store.list(SERVICE).filter(|other| *other.key() != key).collect();
    let spec = &mut service["spec"];
    if spec["type"] != "ExternalName" {
        allocate_cluster_ip(spec, &others, rng.word("cluster ip").key(&key))?;
    }
    if matches!(spec["type"].str(), "NodePort" | "LoadBalancer") {
        allocate_node_ports(spec, &others, rng.word("node port").key(&key))?;
    }
    Ok(())
}

fn allocate_cluster_ip(
    spec: &mut Value,
    others: &[&Object],
    rng: KeyedRng,
) -> Result<(), FieldError> {
    let is_free = |ip: &str| others.iter().all(|other| other["spec"]["clusterIP"] != ip);
    let field_error =
        |error_type, detail: String| FieldError::new("spec.clusterIPs", error_type, detail);
    let reject = |ip: &str, why: &str| {
        field_error(FieldErrorType::Invalid, format!("[{ip:?}]: failed to allocate IP {ip}: {why}"))
    };
    let ip = match spec["clusterIP"].str() {
        "None" => "None".into(),
        "" => from_a_random_start(DYNAMIC_HOSTS, rng)
            .map(|host| Ipv4Addr::from_bits(SERVICE_NETWORK + host as u32).to_string())
            .find(|ip| is_free(ip))
            .ok_or_else(|| field_error(FieldErrorType::Internal, "range is full".into()))?,
        ip if !ip.parse().is_ok_and(|ip: Ipv4Addr| ip.to_bits() & !0xffff == SERVICE_NETWORK) => {
            return Err(reject(ip, "the provided network does not match the current range"));
        }
        ip if !is_free(ip) => {
            let error = reject(ip, "provided IP is already allocated");
            return Err(error.with_origin(FieldErrorOrigin::AlreadyAllocated));
        }
        ip => ip.into(),
    };
    spec.set("clusterIPs", list![ip.as_str()]);
    spec.set("clusterIP", ip);
    Ok(())
}

fn allocate_node_ports(
    spec: &mut Value,
    others: &[&Object],
    rng: KeyedRng,
) -> Result<(), FieldError> {
    let node_ports = |spec: &Value| {
        Vec::from_iter(spec["ports"].items().iter().map(|port| port["nodePort"].int()))
    };
    let taken: Vec<i64> = others.iter().flat_map(|other| node_ports(&other["spec"])).collect();
    let mut own = node_ports(spec);
    let wants_ports = spec["allocateLoadBalancerNodePorts"] != Value::Bool(false);
    for (index, port) in spec["ports"].items_mut().iter_mut().enumerate() {
        let chosen = port["nodePort"].int();
        let path = format!("spec.ports[{index}].nodePort");
        let reject =
            |why: &str| FieldError::new(path, FieldErrorType::Invalid, format!("{chosen}: {why}"));
        if chosen == 0 && wants_ports {
            let mut candidates =
                from_a_random_start(DYNAMIC_NODE_PORTS, rng.word(port["name"].str()));
            let free = candidates.find(|port| !taken.contains(port) && !own.contains(port));
            own.push(free.ok_or_else(|| reject("range is full"))?);
            port.set("nodePort", free);
        } else if chosen != 0 && !NODE_PORTS.contains(&chosen) {
            let error = reject(
                "provided port is not in the valid range. The range of valid ports is 30000-32767",
            );
            return Err(error.with_origin(FieldErrorOrigin::NodePortRange));
        } else if chosen != 0 && taken.contains(&chosen) {
            let error = reject("provided port is already allocated");
            return Err(error.with_origin(FieldErrorOrigin::AlreadyAllocated));
        }
    }
    Ok(())
}

/// Iterates over the whole range, starting at a random point and wrapping around.
fn from_a_random_start(range: RangeInclusive<i64>, rng: KeyedRng) -> impl Iterator<Item = i64> {
    let (first, last) = range.into_inner();
    let start = first + rng.below(last.abs_diff(first) + 1).cast_signed();
    (start..=last).chain(first..start)
}

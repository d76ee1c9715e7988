//! Networks, groups, masses and lifted pairs.

use crate::{CLUSTERS, Folder, GRAPH, assert_fails};

#[test]
fn a_network_is_reported_and_verified_in_its_own_terms() {
    let folder = Folder::with(&[("g.gr", GRAPH)]);
    let (_, _, told) = folder.run("solve g.gr --objective modularity -o c.csv --summary s.json --certificate proof");
    assert!(told.contains("modularity 0.357142857") && told.contains("0.357142857: optimal"), "{told}");
    let summary = folder.json("s.json");
    assert_eq!([&summary["modularity"], &summary["modularity_bound"]], [5.0 / 14.0; 2]);
    let verified = folder.ok("verify g.gr c.csv --objective modularity --certificate proof");
    assert!(verified.contains("modularity_bound 0.3571428") && verified.contains("status optimal"), "{verified}");
    assert_fails(folder.run("solve g.gr --objective cpm --budget 1"), 2, "--budget");
    assert_fails(folder.run("solve g.gr --objective cpm --weighting context"), 2, "--weighting");
    assert_fails(folder.run("kernelize g.gr --objective modularity --budget 1 -o k.gr --trace t"), 2, "no masses");
}

#[test]
fn a_best_modularity_of_zero_is_proved_and_has_no_gap_to_speak_of() {
    let spokes = (1..12).map(|leaf| format!("0,{leaf},{},{}\n", f64::from(leaf).sqrt(), leaf % 2));
    let folder = Folder::with(&[("star.csv", &format!("u,v,weight,layer\n{}", spokes.collect::<String>()))]);
    for options in ["--weight-column weight", "--layer-column layer"] {
        folder.ok(&format!("solve star.csv --objective modularity --exact --summary s.json {options}"));
        let summary = folder.json("s.json");
        assert!(summary["modularity"].as_f64().unwrap().abs() < 1e-12, "{summary}");
        assert!(summary["status"] == "optimal" && summary["gap"].as_f64().unwrap() <= 1e-6, "{summary}");
    }
}

#[test]
fn unlisted_pairs_within_a_group_are_free() {
    let folder = Folder::with(&[("e.csv", "u,v\na,x\nb,x\nc,x\n"), ("g.csv", "id,group\na,g\nb,g\nc,g\nlone,\n")]);
    assert_eq!(folder.ok("solve e.csv --groups g.csv"), "id,cluster_id\na,a\nb,a\nc,a\nlone,lone\nx,a\n");
    assert_eq!(folder.ok("solve e.csv --groups g.csv --output-format edits"), "");
    assert!(folder.ok("stats e.csv --groups g.csv").contains("fuzzy pairs       3\n"));
    folder.ok("solve e.csv --bipartite --summary s.json");
    assert_eq!(folder.json("s.json")["cost"], 0);
    folder.write("g.csv", "id,group\nA,g\nB,g\n");
    assert_fails(folder.run("solve e.csv --groups g.csv"), 2, "none of these ids");
    folder.write("g.csv", "id,group\na,g\na,h\n");
    assert_fails(folder.run("solve e.csv --groups g.csv"), 2, "\"a\" has two groups");
}

#[test]
fn masses_come_with_the_vertices() {
    let folder = Folder::with(&[("e.csv", "u,v,weight\na,b,2\nb,c,3\n"), ("v.csv", "id,mass\na,5\nb,1\nc,1\nd,0\n")]);
    folder.write("commas.csv", "id;mass\na;5,5\nb;1\nc;1\nd;0\n");
    folder.write("wide.csv", "id,mass,town\na,5,x\nb,1,x\nc,1,y\nd,0,y\n");
    for given in ["--masses v.csv", "--vertices v.csv", "--masses commas.csv", "--vertices wide.csv --masses wide.csv"]
    {
        assert_eq!(folder.ok(&format!("solve e.csv --unlisted -1 {given}")), "id,cluster_id\na,a\nb,b\nc,b\nd,d\n");
    }
    assert_fails(folder.run("solve e.csv --unlisted -1 --vertices wide.csv"), 2, "wide.csv: the column \"mass\"");
    assert_fails(folder.run("solve e.csv --unlisted -1 --vertices v.csv --masses commas.csv"), 2, "two masses");
}

#[test]
fn lifted_pairs_do_not_hold_a_cluster_together() {
    let folder = Folder::with(&[("main", "MULTICUT\n0 1 -4\n1 2 -4\n"), ("far", "MULTICUT\n0 2 5\n2 3 1\n")]);
    assert_eq!(folder.ok("solve main --lifted far --summary s.json"), "id,cluster_id\n0,0\n1,1\n2,2\n3,3\n");
    let summary = folder.json("s.json");
    assert_eq!([&summary["cost"], &summary["lower_bound"], &summary["input"]["lifted_pairs"]], [6, 6, 2]);
    folder.write("c.csv", "id,cluster_id\n0,0\n1,1\n2,0\n3,3\n");
    assert_fails(folder.run("verify main c.csv --lifted far"), 1, "not connected");
    assert_fails(folder.run("solve main --lifted far -o far"), 2, "far");
}

#[test]
fn lifted_probabilities_are_not_taken_as_costs() {
    let folder = Folder::with(&[("main", "u,v,boundary\na,b,0.4\nb,c,0.1\n"), ("far", "a,c,0.9\n")]);
    assert_fails(folder.run("solve main --lifted far"), 2, "all lie between 0 and 1");
    assert_eq!(folder.ok("solve main --lifted far --scale boundary"), "id,cluster_id\na,a\nb,b\nc,b\n");
}

#[test]
fn a_kernel_keeps_light_weights_beside_heavy_ones() {
    let folder = Folder::with(&[("e.csv", "u,v,weight\nx,y,1e15\na,b,0.0009\nb,c,0.0001\na,c,-0.0005\n")]);
    folder.ok("kernelize e.csv -o k.gr --trace t");
    folder.ok("solve k.gr --exact -o k.csv");
    assert_eq!(folder.ok("lift t k.csv --summary s.json"), "id,cluster_id\na,a\nb,a\nc,c\nx,x\ny,x\n");
    assert_eq!(folder.json("s.json")["cost"], 0.0001);
}

#[test]
fn a_kernel_of_scores_in_context_keeps_masses_in_place_of_listing_every_pair() {
    // A band of 90 doubtful matches, which the reductions do not settle.
    let pairs = (1..=30).flat_map(|v| (1..=3).map(move |step| (v, step)));
    let rows = pairs.map(|(v, step)| format!("r{v},r{},0.{}\n", v + step, 55 + (7 * v + 5 * step) % 9));
    let folder = Folder::with(&[("p.csv", &format!("id_l,id_r,match_probability\n{}", rows.collect::<String>()))]);
    folder.ok("kernelize p.csv -o k.gr --trace t");
    let kernel = folder.text("k.gr");
    let masses = kernel.lines().filter(|line| line.starts_with('m')).count();
    let pairs = kernel.lines().count() - 1 - masses;
    assert!(masses > 2 && pairs < masses * (masses - 1) / 2, "{kernel}");
    folder.ok("solve k.gr --exact -o k.csv");
    folder.ok("lift t k.csv -o c.csv --summary lifted.json");
    folder.ok("solve p.csv --exact --summary solved.json");
    let best = folder.json("solved.json")["cost"].as_f64().unwrap();
    assert!((folder.json("lifted.json")["cost"].as_f64().unwrap() - best).abs() < 1e-9);
    assert!(folder.ok("verify p.csv c.csv").contains(&format!("cost {best}\n")));
}

#[test]
fn the_masses_of_a_graph_stay_with_their_vertices() {
    let folder = Folder::with(&[("g.gr", "p cep 3 2\nm 1 5\n1 2 2\n2 3 3\n"), ("v.csv", "id\n0\n")]);
    assert_eq!(folder.ok("solve g.gr --vertices v.csv"), "id,cluster_id\n0,0\n1,1\n2,2\n3,2\n");
    for (line, cause) in [("m 4 1", "out of range"), ("m 1 -1", "from zero up"), ("m 1 2\nm 1 2", "two masses")] {
        folder.write("g.gr", &format!("p cep 3 0\n{line}\n"));
        assert_fails(folder.run("solve g.gr"), 2, cause);
    }
}

#[test]
fn gephis_type_of_edge_asks_whether_directions_count() {
    let rows = ["a,b", "b,c", "c,a", "c,d", "d,e", "e,f", "f,d"].map(|ends| format!("{ends},Directed,1\n")).concat();
    let folder = Folder::with(&[("e.csv", &format!("Source,Target,Type,Weight\n{rows}"))]);
    assert_fails(folder.run("solve e.csv --objective modularity"), 2, "--directed=no");
    for (flag, modularity) in [("--directed", 18.0 / 49.0), ("--directed=no", 5.0 / 14.0)] {
        folder.ok(&format!("solve {flag} e.csv --objective modularity --summary s.json"));
        assert!((folder.json("s.json")["modularity"].as_f64().unwrap() - modularity).abs() < 1e-12, "{flag}");
    }
}

#[test]
fn a_default_resolution_that_outweighs_every_edge_is_refused() {
    let folder = Folder::with(&[("g.gr", GRAPH)]);
    assert_fails(folder.run("solve g.gr --objective cpm"), 2, "--resolution");
    assert_eq!(folder.ok("solve g.gr --objective cpm --resolution 0.5"), CLUSTERS);
}

#[test]
fn clusters_that_break_a_limit_get_no_reasons_or_questions() {
    let folder = Folder::with(&[("g.gr", GRAPH), ("c.csv", CLUSTERS)]);
    for command in ["explain", "review"] {
        assert_fails(folder.run(&format!("{command} g.gr c.csv --max-size 2")), 2, "break a limit");
    }
}

#[test]
fn a_missing_hit_counts_against_a_family() {
    let within = ["a,b", "a,c", "b,c", "x,y", "x,z", "y,z"].map(|ends| format!("{ends},1e-60\n")).concat();
    let folder = Folder::with(&[("hits.csv", &format!("qseqid,sseqid,evalue\n{within}a,x,1e-25\n"))]);
    folder.write("bits.csv", &format!("qseqid,sseqid,bitscore\n{}a,x,90\n", within.replace("1e-60", "200")));
    for input in ["hits.csv --threshold 1e-10", "bits.csv --threshold 50"] {
        for (flags, clusters) in [("", 2), (" --unlisted 0", 1)] {
            folder.ok(&format!("solve {input} --summary s.json{flags}"));
            assert_eq!(folder.json("s.json")["clusters"], clusters);
        }
    }
}

#[test]
fn hits_that_were_cut_to_the_best_few_are_refused() {
    let hits = |is_listed: fn(u32, u32) -> bool| {
        let all = (0..40).flat_map(|query| (0..40).map(move |target| (query, target)));
        let rows = all.filter(|&(query, target)| is_listed(query, target)).map(|(q, t)| format!("p{q},p{t},1e-60\n"));
        format!("qseqid,sseqid,evalue\n{}", rows.collect::<String>())
    };
    let cut = hits(|query, target| (target + 42 - query) % 40 < 8 || (query, target) == (0, 20));
    let (whole, one_way) = (hits(|query, target| query / 8 == target / 8), hits(|query, target| query < target));
    let folder = Folder::with(&[("cut.csv", &cut), ("whole.csv", &whole), ("one-way.csv", &one_way)]);
    assert_fails(folder.run("solve cut.csv --threshold 1e-10"), 2, "only the best 8 hits of each query");
    for (input, clusters) in [("cut.csv --unlisted 0", 1), ("whole.csv", 5), ("one-way.csv", 1)] {
        folder.ok(&format!("solve {input} --threshold 1e-10 --summary s.json"));
        assert_eq!(folder.json("s.json")["clusters"], clusters);
    }
}

#[test]
fn shown_records_that_are_in_no_pair_are_counted() {
    let folder = Folder::with(&[("p.csv", "u,v,weight\na,b,1\nb,c,-1\n"), ("r.csv", "id,name\na,A\nb,B\nc,C\nd,D\n")]);
    let (status, _, summary) = folder.run("solve p.csv --report r.html --records r.csv --show name");
    assert!(status == 0 && summary.contains("1 of the rows"), "{summary}");
}

graph [
  nx_embed_builder "epsilon_graph"
  nx_embed_epsilon 0.9
  nx_embed_automatic 0
  nx_embed_metric "euclidean"
  nx_embed_checksum "0x934581e0a75d9576"
  nx_embed_format 2
  node [
    id 0
    label "0"
  ]
  node [
    id 1
    label "1"
  ]
  node [
    id 2
    label "2"
  ]
  node [
    id 3
    label "3"
  ]
  node [
    id 4
    label "4"
  ]
  node [
    id 5
    label "5"
  ]
  node [
    id 6
    label "6"
  ]
  node [
    id 7
    label "7"
  ]
  node [
    id 8
    label "8"
  ]
  node [
    id 9
    label "9"
  ]
  node [
    id 10
    label "10"
  ]
  node [
    id 11
    label "11"
  ]
  node [
    id 12
    label "12"
  ]
  node [
    id 13
    label "13"
  ]
  node [
    id 14
    label "14"
  ]
  node [
    id 15
    label "15"
  ]
  node [
    id 16
    label "16"
  ]
  node [
    id 17
    label "17"
  ]
  node [
    id 18
    label "18"
  ]
  node [
    id 19
    label "19"
  ]
  node [
    id 20
    label "20"
  ]
  node [
    id 21
    label "21"
  ]
  node [
    id 22
    label "22"
  ]
  node [
    id 23
    label "23"
  ]
  node [
    id 24
    label "24"
  ]
  node [
    id 25
    label "25"
  ]
  node [
    id 26
    label "26"
  ]
  node [
    id 27
    label "27"
  ]
  node [
    id 28
    label "28"
  ]
  node [
    id 29
    label "29"
  ]
  node [
    id 30
    label "30"
  ]
  node [
    id 31
    label "31"
  ]
  node [
    id 32
    label "32"
  ]
  node [
    id 33
    label "33"
  ]
  node [
    id 34
    label "34"
  ]
  node [
    id 35
    label "35"
  ]
  node [
    id 36
    label "36"
  ]
  node [
    id 37
    label "37"
  ]
  node [
    id 38
    label "38"
  ]
  node [
    id 39
    label "39"
  ]
  edge [
    source 0
    target 4
    length 0.5617932281016338
  ]
  edge [
    source 0
    target 5
    length 0.7413503262456537
  ]
  edge [
    source 0
    target 8
    length 0.8903211984838136
  ]
  edge [
    source 0
    target 9
    length 0.6700249570329677
  ]
  edge [
    source 0
    target 12
    length 0.3685843026182
  ]
  edge [
    source 0
    target 16
    length 0.3320777593879936
  ]
  edge [
    source 0
    target 17
    length 0.801782913984526
  ]
  edge [
    source 0
    target 20
    length 0.8461329552363621
  ]
  edge [
    source 0
    target 21
    length 0.4481503971455577
  ]
  edge [
    source 0
    target 24
    length 0.7372377869418378
  ]
  edge [
    source 0
    target 25
    length 0.6245046086247689
  ]
  edge [
    source 0
    target 28
    length 0.4204739624797653
  ]
  edge [
    source 0
    target 32
    length 0.6643303482196167
  ]
  edge [
    source 0
    target 33
    length 0.4733610922896726
  ]
  edge [
    source 0
    target 37
    length 0.268186959525822
  ]
  edge [
    source 1
    target 5
    length 0.5617798851201614
  ]
  edge [
    source 1
    target 8
    length 0.8532853217039269
  ]
  edge [
    source 1
    target 10
    length 0.6699619351730364
  ]
  edge [
    source 1
    target 17
    length 0.3316504274705599
  ]
  edge [
    source 1
    target 21
    length 0.8458596811277365
  ]
  edge [
    source 1
    target 22
    length 0.44785002706013716
  ]
  edge [
    source 1
    target 26
    length 0.6242971271547009
  ]
  edge [
    source 1
    target 29
    length 0.4193190626206759
  ]
  edge [
    source 1
    target 33
    length 0.6633509407829687
  ]
  edge [
    source 1
    target 38
    length 0.26795410296641425
  ]
  edge [
    source 2
    target 6
    length 0.5617939719910966
  ]
  edge [
    source 2
    target 7
    length 0.7433855748758189
  ]
  edge [
    source 2
    target 9
    length 0.8531939466494233
  ]
  edge [
    source 2
    target 10
    length 0.8903185981178431
  ]
  edge [
    source 2
    target 11
    length 0.6717966347942542
  ]
  edge [
    source 2
    target 14
    length 0.3685459426288112
  ]
  edge [
    source 2
    target 18
    length 0.33195471207623733
  ]
  edge [
    source 2
    target 19
    length 0.8026245451678724
  ]
  edge [
    source 2
    target 23
    length 0.4492233345255335
  ]
  edge [
    source 2
    target 26
    length 0.7370195135085081
  ]
  edge [
    source 2
    target 27
    length 0.6250274893585707
  ]
  edge [
    source 2
    target 30
    length 0.4198449988883064
  ]
  edge [
    source 2
    target 34
    length 0.6637242954069913
  ]
  edge [
    source 2
    target 35
    length 0.4736167455208936
  ]
  edge [
    source 2
    target 39
    length 0.2684180629953066
  ]
  edge [
    source 3
    target 7
    length 0.5618101289568622
  ]
  edge [
    source 3
    target 10
    length 0.8558535820677317
  ]
  edge [
    source 3
    target 15
    length 0.36878554893759297
  ]
  edge [
    source 3
    target 19
    length 0.33244233461320344
  ]
  edge [
    source 3
    target 23
    length 0.8463359283136334
  ]
  edge [
    source 3
    target 31
    length 0.4211031666903943
  ]
  edge [
    source 3
    target 35
    length 0.664777610598616
  ]
  edge [
    source 4
    target 9
    length 0.7414713276167679
  ]
  edge [
    source 4
    target 12
    length 0.8903256953070778
  ]
  edge [
    source 4
    target 13
    length 0.6701439960526121
  ]
  edge [
    source 4
    target 16
    length 0.3686086757824997
  ]
  edge [
    source 4
    target 20
    length 0.3321255294187824
  ]
  edge [
    source 4
    target 21
    length 0.8018556513491736
  ]
  edge [
    source 4
    target 25
    length 0.448256512727772
  ]
  edge [
    source 4
    target 28
    length 0.7372849788872287
  ]
  edge [
    source 4
    target 32
    length 0.4205844514740066
  ]
  edge [
    source 4
    target 37
    length 0.4734015963544275
  ]
  edge [
    source 5
    target 9
    length 0.5617799457448496
  ]
  edge [
    source 5
    target 10
    length 0.7412870081679392
  ]
  edge [
    source 5
    target 12
    length 0.8534579124887476
  ]
  edge [
    source 5
    target 14
    length 0.669865022076759
  ]
  edge [
    source 5
    target 17
    length 0.3683817815932769
  ]
  edge [
    source 5
    target 21
    length 0.33166044026628216
  ]
  edge [
    source 5
    target 22
    length 0.8015829494283431
  ]
  edge [
    source 5
    target 25
    length 0.8458674717252109
  ]
  edge [
    source 5
    target 26
    length 0.447793304478264
  ]
  edge [
    source 5
    target 29
    length 0.7367847791947268
  ]
  edge [
    source 5
    target 30
    length 0.6242699819263142
  ]
  edge [
    source 5
    target 33
    length 0.4193624471085183
  ]
  edge [
    source 5
    target 37
    length 0.6633916924183028
  ]
  edge [
    source 5
    target 38
    length 0.47315960759974685
  ]
  edge [
    source 6
    target 11
    length 0.7432425179644531
  ]
  edge [
    source 6
    target 13
    length 0.8530534305508505
  ]
  edge [
    source 6
    target 14
    length 0.8903141842793284
  ]
  edge [
    source 6
    target 18
    length 0.3685222992510565
  ]
  edge [
    source 6
    target 23
    length 0.8025428867464551
  ]
  edge [
    source 6
    target 27
    length 0.44910614728116316
  ]
  edge [
    source 6
    target 30
    length 0.7369754106149159
  ]
  edge [
    source 6
    target 34
    length 0.41974297485130757
  ]
  edge [
    source 6
    target 39
    length 0.47357374348537007
  ]
  edge [
    source 7
    target 11
    length 0.5618097152746064
  ]
  edge [
    source 7
    target 14
    length 0.8556534841171418
  ]
  edge [
    source 7
    target 15
    length 0.8903598253467218
  ]
  edge [
    source 7
    target 19
    length 0.3687771574385275
  ]
  edge [
    source 7
    target 23
    length 0.3324232094618762
  ]
  edge [
    source 7
    target 27
    length 0.8463226636742415
  ]
  edge [
    source 7
    target 31
    length 0.7375135356947682
  ]
  edge [
    source 7
    target 35
    length 0.4210396388853688
  ]
  edge [
    source 7
    target 39
    length 0.6647207477664318
  ]
  edge [
    source 8
    target 12
    length 0.5617967882935804
  ]
  edge [
    source 8
    target 17
    length 0.6702749649230091
  ]
  edge [
    source 8
    target 24
    length 0.3321723522299417
  ]
  edge [
    source 8
    target 28
    length 0.8461901459471363
  ]
  edge [
    source 8
    target 29
    length 0.44836977129358174
  ]
  edge [
    source 8
    target 33
    length 0.6246273361377181
  ]
  edge [
    source 8
    target 36
    length 0.42069037436477885
  ]
  edge [
    source 9
    target 13
    length 0.5617802141117966
  ]
  edge [
    source 9
    target 14
    length 0.7411910425014431
  ]
  edge [
    source 9
    target 16
    length 0.8536477950710293
  ]
  edge [
    source 9
    target 17
    length 0.8902866719649296
  ]
  edge [
    source 9
    target 18
    length 0.6697838747385114
  ]
  edge [
    source 9
    target 21
    length 0.3683882508951424
  ]
  edge [
    source 9
    target 25
    length 0.3316758815085825
  ]
  edge [
    source 9
    target 26
    length 0.8015472711154156
  ]
  edge [
    source 9
    target 30
    length 0.447750097317108
  ]
  edge [
    source 9
    target 33
    length 0.7368055837855305
  ]
  edge [
    source 9
    target 34
    length 0.6242503423267036
  ]
  edge [
    source 9
    target 37
    length 0.41941802576854437
  ]
  edge [
    source 10
    target 14
    length 0.5617904775096071
  ]
  edge [
    source 10
    target 15
    length 0.7430889466062651
  ]
  edge [
    source 10
    target 17
    length 0.8529357713508844
  ]
  edge [
    source 10
    target 19
    length 0.671511706311321
  ]
  edge [
    source 10
    target 22
    length 0.3684995247013672
  ]
  edge [
    source 10
    target 26
    length 0.331865139626313
  ]
  edge [
    source 10
    target 30
    length 0.845975474767805
  ]
  edge [
    source 10
    target 31
    length 0.44898446547028326
  ]
  edge [
    source 10
    target 35
    length 0.6248955026225255
  ]
  edge [
    source 10
    target 38
    length 0.41964791025889026
  ]
  edge [
    source 11
    target 18
    length 0.8554406070306474
  ]
  edge [
    source 11
    target 19
    length 0.8903580340301559
  ]
  edge [
    source 11
    target 23
    length 0.3687661479897319
  ]
  edge [
    source 11
    target 27
    length 0.33239907032281213
  ]
  edge [
    source 11
    target 35
    length 0.7374844734549002
  ]
  edge [
    source 11
    target 39
    length 0.42096533899629596
  ]
  edge [
    source 12
    target 16
    length 0.5617985463594428
  ]
  edge [
    source 12
    target 17
    length 0.7417527038820995
  ]
  edge [
    source 12
    target 21
    length 0.6704160644615933
  ]
  edge [
    source 12
    target 24
    length 0.3686561517194661
  ]
  edge [
    source 12
    target 28
    length 0.33221758742869617
  ]
  edge [
    source 12
    target 29
    length 0.802016956449453
  ]
  edge [
    source 12
    target 32
    length 0.8462171947988921
  ]
  edge [
    source 12
    target 33
    length 0.4484886177195622
  ]
  edge [
    source 12
    target 36
    length 0.7373739489682904
  ]
  edge [
    source 12
    target 37
    length 0.6246930403196852
  ]
  edge [
    source 13
    target 18
    length 0.7411126727902605
  ]
  edge [
    source 13
    target 20
    length 0.8538523596539037
  ]
  edge [
    source 13
    target 21
    length 0.8902881150254538
  ]
  edge [
    source 13
    target 25
    length 0.36839742586545865
  ]
  edge [
    source 13
    target 30
    length 0.8015214577978012
  ]
  edge [
    source 13
    target 34
    length 0.4477210009910452
  ]
  edge [
    source 13
    target 37
    length 0.7368313570907994
  ]
  edge [
    source 14
    target 18
    length 0.5617888138053774
  ]
  edge [
    source 14
    target 19
    length 0.7429269570956203
  ]
  edge [
    source 14
    target 21
    length 0.8528425893567599
  ]
  edge [
    source 14
    target 22
    length 0.890305807401275
  ]
  edge [
    source 14
    target 23
    length 0.6713580283417074
  ]
  edge [
    source 14
    target 26
    length 0.36847793091453
  ]
  edge [
    source 14
    target 30
    length 0.3318239818887695
  ]
  edge [
    source 14
    target 31
    length 0.8023694145164022
  ]
  edge [
    source 14
    target 34
    length 0.8459512462132022
  ]
  edge [
    source 14
    target 35
    length 0.44885995174981586
  ]
  edge [
    source 14
    target 38
    length 0.7368956972051527
  ]
  edge [
    source 14
    target 39
    length 0.6248274515443396
  ]
  edge [
    source 15
    target 19
    length 0.5618082970454069
  ]
  edge [
    source 15
    target 22
    length 0.8552178563248328
  ]
  edge [
    source 15
    target 31
    length 0.33237024656897146
  ]
  edge [
    source 15
    target 35
    length 0.8462874385119689
  ]
  edge [
    source 16
    target 20
    length 0.5618002575481744
  ]
  edge [
    source 16
    target 21
    length 0.7419092138239723
  ]
  edge [
    source 16
    target 24
    length 0.890338781163091
  ]
  edge [
    source 16
    target 25
    length 0.6705653574916332
  ]
  edge [
    source 16
    target 28
    length 0.368678604871198
  ]
  edge [
    source 16
    target 32
    length 0.33226061659185324
  ]
  edge [
    source 16
    target 33
    length 0.8021033134661253
  ]
  edge [
    source 16
    target 37
    length 0.4486114214188334
  ]
  edge [
    source 17
    target 21
    length 0.5617813565837544
  ]
  edge [
    source 17
    target 22
    length 0.7410529775117136
  ]
  edge [
    source 17
    target 24
    length 0.8540687965886907
  ]
  edge [
    source 17
    target 26
    length 0.6696731120125303
  ]
  edge [
    source 17
    target 29
    length 0.3684091807176248
  ]
  edge [
    source 17
    target 33
    length 0.3317221293066538
  ]
  edge [
    source 17
    target 37
    length 0.8459097458240108
  ]
  edge [
    source 17
    target 38
    length 0.44770641655758336
  ]
  edge [
    source 18
    target 23
    length 0.7427587620385938
  ]
  edge [
    source 18
    target 25
    length 0.8527751682700732
  ]
  edge [
    source 18
    target 26
    length 0.8903019590325286
  ]
  edge [
    source 18
    target 27
    length 0.6711996426511522
  ]
  edge [
    source 18
    target 30
    length 0.36845781370605135
  ]
  edge [
    source 18
    target 34
    length 0.3317860076464813
  ]
  edge [
    source 18
    target 35
    length 0.8022799735828341
  ]
  edge [
    source 18
    target 39
    length 0.4487343088647805
  ]
  edge [
    source 19
    target 23
    length 0.5618073119102202
  ]
  edge [
    source 19
    target 26
    length 0.8549882745901146
  ]
  edge [
    source 19
    target 31
    length 0.368736910883321
  ]
  edge [
    source 19
    target 35
    length 0.33233713158730993
  ]
  edge [
    source 19
    target 39
    length 0.8462659598233518
  ]
  edge [
    source 20
    target 25
    length 0.7420734525351994
  ]
  edge [
    source 20
    target 28
    length 0.8903428091320982
  ]
  edge [
    source 20
    target 32
    length 0.36869978754185834
  ]
  edge [
    source 20
    target 37
    length 0.8021919116507601
  ]
  edge [
    source 21
    target 25
    length 0.5617822150490339
  ]
  edge [
    source 21
    target 26
    length 0.7410127783856499
  ]
  edge [
    source 21
    target 28
    length 0.8542941353524317
  ]
  edge [
    source 21
    target 29
    length 0.8902924374990463
  ]
  edge [
    source 21
    target 30
    length 0.6696450214964402
  ]
  edge [
    source 21
    target 33
    length 0.3684233543091273
  ]
  edge [
    source 21
    target 37
    length 0.33175230076738516
  ]
  edge [
    source 21
    target 38
    length 0.8015007031259518
  ]
  edge [
    source 22
    target 26
    length 0.5617857670281804
  ]
  edge [
    source 22
    target 29
    length 0.8527344371646377
  ]
  edge [
    source 22
    target 31
    length 0.6710387147218111
  ]
  edge [
    source 22
    target 38
    length 0.33175173788067075
  ]
  edge [
    source 23
    target 27
    length 0.5618061599170966
  ]
  edge [
    source 23
    target 30
    length 0.8547550001992864
  ]
  edge [
    source 23
    target 31
    length 0.8903499729604858
  ]
  edge [
    source 23
    target 35
    length 0.36871908289607513
  ]
  edge [
    source 23
    target 39
    length 0.332300177457186
  ]
  edge [
    source 24
    target 28
    length 0.5618034465655628
  ]
  edge [
    source 24
    target 29
    length 0.7422431674970154
  ]
  edge [
    source 24
    target 33
    length 0.6708802478001628
  ]
  edge [
    source 24
    target 36
    length 0.36871941001878905
  ]
  edge [
    source 25
    target 30
    length 0.7409926288742481
  ]
  edge [
    source 25
    target 32
    length 0.854525285637135
  ]
  edge [
    source 25
    target 33
    length 0.8902952577380122
  ]
  edge [
    source 25
    target 34
    length 0.6696357251299898
  ]
  edge [
    source 25
    target 37
    length 0.368439752360388
  ]
  edge [
    source 26
    target 30
    length 0.5617844256622594
  ]
  edge [
    source 26
    target 31
    length 0.7424130058565376
  ]
  edge [
    source 26
    target 33
    length 0.8527209574284123
  ]
  edge [
    source 26
    target 35
    length 0.6708774463568979
  ]
  edge [
    source 26
    target 38
    length 0.3684230875928035
  ]
  edge [
    source 27
    target 34
    length 0.8545212245814611
  ]
  edge [
    source 27
    target 35
    length 0.89034651287723
  ]
  edge [
    source 27
    target 39
    length 0.3686994308582821
  ]
  edge [
    source 28
    target 32
    length 0.5618048807434309
  ]
  edge [
    source 28
    target 33
    length 0.7424160326486935
  ]
  edge [
    source 28
    target 36
    length 0.8903500302185862
  ]
  edge [
    source 28
    target 37
    length 0.6710415291650186
  ]
  edge [
    source 29
    target 33
    length 0.5617844478401289
  ]
  edge [
    source 29
    target 36
    length 0.8547590799646823
  ]
  edge [
    source 29
    target 38
    length 0.6696453509467594
  ]
  edge [
    source 30
    target 34
    length 0.5617832307117655
  ]
  edge [
    source 30
    target 35
    length 0.742240175414353
  ]
  edge [
    source 30
    target 37
    length 0.8527349148672996
  ]
  edge [
    source 30
    target 38
    length 0.8902923920350766
  ]
  edge [
    source 30
    target 39
    length 0.670718045599858
  ]
  edge [
    source 31
    target 35
    length 0.5618034204967596
  ]
  edge [
    source 31
    target 38
    length 0.8542901486334908
  ]
  edge [
    source 32
    target 37
    length 0.7425896803867489
  ]
  edge [
    source 33
    target 37
    length 0.5617857916008371
  ]
  edge [
    source 33
    target 38
    length 0.7410133086083104
  ]
  edge [
    source 34
    target 39
    length 0.7420705361568286
  ]
  edge [
    source 35
    target 39
    length 0.5618018705657214
  ]
]
